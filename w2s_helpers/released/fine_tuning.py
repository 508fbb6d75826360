fine_tuning = logistic_loss = None  # FORWARD
