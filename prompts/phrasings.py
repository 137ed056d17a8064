"""Ways to ask for each thing in a chat, which a request is compared with. X and Y stand for categories' names."""

PHRASINGS = {
    "refine": """
        by what went wrong, not by product | sort by sentiment instead | group them by who wrote them |
        can you organise these by how angry people are |
        forget topics, I want to know which department should handle it | new goal: what feature do they ask for |
        start over and cluster by language | regroup everything by root cause |
        I'm more interested in where it happened than in what happened | slice it by tone rather than subject |
        let's look at it from a different angle: how serious is the problem |
        what do they want from us? use that instead | categorise by the stage of the journey |
        change the question to why they left | redo this based on priority |
        this isn't what I need, I care about whether they will come back | split the texts by country instead
    """,
    "fewer": """
        fewer, broader groups | too many categories | make it coarser | can you cut this down to 4 groups |
        that's too detailed, give me the big picture | simplify, just a handful of main themes |
        less granular please | bigger buckets | zoom out a bit | I want fewer of them | keep it high level |
        reduce the number of clusters | these are too narrow, make them more general |
        consolidate everything into three or so | there are too many small ones
    """,
    "more": """
        more, finer groups | too few categories | make it more granular overall | give me about 15 groups instead |
        these are all too broad | I need more detail everywhere | narrower buckets | zoom in on everything |
        can we have more of them | increase the number of clusters | the groups are too vague, be more specific |
        go finer across the board | not enough categories | double the number of groups |
        smaller, tighter clusters please
    """,
    "merge": """
        merge X and Y | merge the two X ones | combine X with Y | X and Y are the same thing | join X, Y together |
        put X and Y in one group | X should be part of Y | roll X into Y | lump X in with Y | treat X and Y as one |
        no need to keep X and Y apart | X and Y overlap, make them a single category |
        collapse X and Y and call it other | X is a duplicate of Y | why have both X and Y, one is enough |
        group X and Y together | X can be absorbed by Y
    """,
    "split": """
        split X | break X down | X is too big, divide it | split X into sales and support | subdivide X |
        what kinds of X are there? make subcategories | X covers too much | drill down into X | X needs subgroups |
        separate X into new and old | break up X by type | within X, tell the small ones apart from the large ones |
        X is really two different things | make X more specific | can X be cut into 3 parts |
        X is a mixed bag, unpack it
    """,
    "rename": """
        rename X to payments | call X payments instead | X should be called payments | change the name of X |
        relabel X as payments | a better name for X would be payments | I don't like the name X, use payments |
        change X to say payments | fix the spelling of X | X sounds odd, let's go with payments | retitle X |
        we call X payments here | name X payments | the label X is confusing, make it read payments
    """,
    "add": """
        add a category for parking | create a new group called pricing | I need one for security problems |
        there should be a category about food | you're missing returns | add praise | make a new bucket for spam |
        what about seating? that deserves its own category | can we also track mentions of competitors |
        nothing covers accessibility, include it | new label: feature requests |
        I'd like an extra group for wifi complaints | lots of people mention noise and it has no category
    """,
    "drop": """
        drop X | delete X | remove the X category | get rid of X | I don't care about X | X is useless, lose it |
        we don't need X | take X out | scrap X and Y | X isn't relevant | discard the X group | ditch X | X can go |
        leave X out of the results | kill the one about X
    """,
    "move": """
        move row 12 to X | row 12 should be X | put row 12 in X | row 12 is wrong, it's X | reassign row 12 to X |
        row 12 isn't X, it's Y | relabel row 12 as X | row 12 goes under X | change row 12 to X |
        row 12 is really about X | you misfiled row 12, that is X | tag row 12 with X |
        row 12 fits none of them, take it out
    """,
    "explain": """
        why is row 12 there? | explain row 12 | why did row 12 get X | how come row 12 is in X |
        what made you put row 12 under X? | what's the evidence for row 12 | tell me about row 12 | justify row 12 |
        I don't understand the label on row 12 | what is row 12 doing in X? | where did row 12 go and why |
        what's the reasoning behind row 12 | how sure are you about row 12
    """,
    "show": """
        show X | what's in X? | give me some examples of X | let me read a few from X | quotes for X please |
        what do the X ones look like | sample rows from X | open X | how many are in X? |
        what are people saying about X | list the texts under X | can I see X
    """,
    "leftovers": """
        what's in the leftovers? | show the uncovered rows | which ones didn't fit anywhere | what has no category |
        show me the unlabelled texts | what's left over | anything that wasn't sorted? |
        let me see the unassigned ones | what did you fail to classify | what fell through the cracks |
        look at the rest that matched nothing | outliers?
    """,
    "overview": """
        show the categories | what have we got so far | give me the counts | overview | print the table again |
        how many are in each group | summary please | where do things stand | show the whole tree | list the groups |
        what are the biggest categories | recap the current breakdown
    """,
    "undo": """
        undo | undo that | go back | take that back | revert | that was a mistake, restore it |
        cancel the last change | I preferred it before | roll back the merge | never mind, change it back |
        reverse what you just did | return to the previous version | ctrl-z
    """,
    "unclear": """
        hello | thanks | what can you do | hmm | who are you | what's the weather like | ok | write me a poem |
        that's interesting | no | yes | this is wrong | fix it
    """,
}


def phrasings() -> list[tuple[str, str]]:
    return [(one.strip(), action) for action, listed in PHRASINGS.items() for one in listed.split("|")]
