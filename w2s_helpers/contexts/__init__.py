"""What counts as a word's context. Each kind turns a shard into (word, context) links."""
