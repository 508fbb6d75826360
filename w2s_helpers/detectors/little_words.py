"""English words that vectors hardly tell apart, though a claim turns on them. The lists are model-written."""

import re
from typing import NamedTuple

# Words between the same bars say the same. " <> " parts two opposites, and "_" joins a phrase.
_FAMILIES = {
    "place": """above over atop <> below under beneath underneath | in_front_of <> behind at_the_back_of
        | in inside within into <> outside out_of out | to toward towards <> from | up <> down
        | on onto upon on_top_of <> off | at | near beside next_to close_to alongside | between among amongst
        | opposite | through via | across | along | round around | past beyond | back | away | here <> there""",
    "relation": """for in_favour_of in_favor_of <> against | with <> without | about regarding concerning
        | like | except apart_from | instead_of rather_than | including | by""",
    "when": """before prior_to ahead_of earlier ago <> after following later afterwards then | during while whilst
        | until till | since | when whenever once as_soon_as | now right_now currently at_the_moment | soon shortly
        | already <> yet | still | again once_more | used_to formerly""",
    "how often": """always constantly all_the_time every_time <> never | often frequently <> rarely seldom hardly_ever
        | usually normally generally typically | sometimes occasionally""",
    "how many": """all every each everyone everybody everything both <> no none nobody no_one nothing neither
        | some someone somebody something several a_few a_number_of a_little a_bit | most
        | many much a_lot a_lot_of lots lots_of plenty_of loads_of numerous <> few | half
        | only solely | even | either""",
    "how much": """more > greater_than <> less fewer < | at_least ≥ <> at_most up_to ≤ | = equals equal_to <> ≠
        | almost nearly | exactly precisely | roughly approximately | too overly <> enough | least""",
    "mood": """must have_to has_to had_to got_to need_to needs_to | should ought_to ought had_better
        | can could able_to | may might maybe perhaps possibly | probably | certainly definitely surely""",
    "question": "who whom | whose | what which | where | why how_come | how | how_much how_many | how_long | when",
    "link": """and plus as_well_as <> or | because because_of due_to owing_to so therefore thus since as
        | although though even_though but despite in_spite_of however whereas | if provided in_case <> unless""",
    "sign": """$ dollar dollars | £ pound pounds | € euro euros | ¥ yen | % percent per_cent | + plus <> - − minus
        | * × <> / ÷ | a.m. <> p.m.""",
    "person": """i me my mine myself | you your yours yourself | he him his himself | she her hers herself
        | we us our ours ourselves | they them their theirs themselves""",
}
FAMILIES = tuple(_FAMILIES)

NEGATIONS = frozenset("not never no nobody nothing none neither nowhere without hardly barely scarcely unless".split())
# Base forms that hold a "not": who refuses does not agree.
HIDDEN_NEGATIONS = frozenset(
    """fail refuse lack forget miss stop quit deny reject decline doubt avoid prevent ban forbid prohibit lose unable
    impossible unlikely rarely seldom few little empty absent out off free dislike hate ignore cancel zero""".split()
)
# Base forms that keep a sentence from claiming what follows them: who hopes to win has not won.
HEDGES = frozenset(
    """? hope wish want try attempt pretend plan intend promise think believe seem claim expect may might maybe perhaps
    probably possibly supposedly almost nearly should must if""".split()
)
# Base forms whose two parties can change places: if Ann met Bob, Bob met Ann.
MUTUAL = frozenset(
    """marry meet resemble equal border collide date match similar same identical different differ near next beside
    close opposite cousin friend neighbour neighbor colleague partner sibling twin related engaged""".split()
)
FILLERS = frozenset(
    """very really quite pretty rather fairly extremely just actually honestly basically simply please indeed
    totally completely absolutely truly oh ok okay yes hey ever also""".split()
)
# 1 if the clause that the word begins is the cause, the condition or the earlier event, and -1 if the other one is.
CLAUSE_LINKS = dict.fromkeys("because since as due after once if when whenever unless although though".split(), 1)
CLAUSE_LINKS |= dict.fromkeys("so therefore before then until".split(), -1)


class Meaning(NamedTuple):
    """What a little word says. All the words of a group have the same one."""

    family: str
    group: str  # its first word
    opposite: str  # the first word of the opposite group, or ""


def _meanings() -> dict[str, list[Meaning]]:
    found: dict[str, list[Meaning]] = {}
    for family, text in _FAMILIES.items():
        for entry in text.split("|"):
            groups = [group.split() for group in re.split(r"\s<>\s", entry)]
            for group in groups:
                opposite = next((other[0] for other in groups if other is not group), "")
                for word in group:
                    found.setdefault(word, []).append(Meaning(family, group[0], opposite))
    return found


MEANINGS = _meanings()
