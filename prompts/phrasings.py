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
        this isn't what I need, I care about whether they will come back | split the texts by country instead |
        instead of the kind of issue, sort them by who is at fault |
        can we redo the whole thing around how upset they sound | I'd rather see these organised by customer type |
        not by topic: by how long it has gone on | cluster on intent | try again, this time by which team should act |
        re-sort according to the emotion expressed |
        actually the real question is whether it could have been prevented |
        different approach: classify by impact on the business | by sentiment | throw these out and group by channel
    """,
    "fewer": """
        fewer, broader groups | too many categories | make it coarser | can you cut this down to 4 groups |
        that's too detailed, give me the big picture | simplify, just a handful of main themes |
        less granular please | bigger buckets | zoom out a bit | I want fewer of them | keep it high level |
        reduce the number of clusters | these are too narrow, make them more general |
        consolidate everything into three or so | there are too many small ones | seven is too many, aim for four |
        can you get it down to a few big ones | I want a shorter list for my slides | condense these |
        too fine-grained | less detail, wider groups | boil it down to the main three | way too specific, generalise |
        coarser categories overall | trim the number of groups
    """,
    "more": """
        more, finer groups | too few categories | make it more granular overall | give me about 15 groups instead |
        these are all too broad | I need more detail everywhere | narrower buckets | zoom in on everything |
        can we have more of them | increase the number of clusters | the groups are too vague, be more specific |
        go finer across the board | not enough categories | double the number of groups |
        smaller, tighter clusters please | the categories are too big and general, I want smaller ones |
        I'd like around 20 | break everything down further | finer please |
        each of them hides several things, go deeper on all | more detailed categories | that is too high level |
        I expected more groups than this | be more fine-grained | expand the list
    """,
    "merge": """
        merge X and Y | merge the two X ones | combine X with Y | X and Y are the same thing | join X, Y together |
        put X and Y in one group | X should be part of Y | roll X into Y | lump X in with Y | treat X and Y as one |
        no need to keep X and Y apart | X and Y overlap, make them a single category |
        collapse X and Y and call it other | X is a duplicate of Y | why have both X and Y, one is enough |
        group X and Y together | X can be absorbed by Y | X + Y | X and Y should be one bucket |
        can X and Y be a single group | stick X and Y together | the X one and the Y one are basically the same |
        count X and Y as one | unify X, Y and Y | both X and Y go to the same team so combine them |
        I can't tell X from Y, just join them | pls merge the two about X | X and Y belong together |
        make one category out of X and Y | consolidate X with Y
    """,
    "split": """
        split X | break X down | X is too big, divide it | split X into sales and support | subdivide X |
        what kinds of X are there? make subcategories | X covers too much | drill down into X | X needs subgroups |
        separate X into new and old | break up X by type | within X, tell the small ones apart from the large ones |
        X is really two different things | make X more specific | can X be cut into 3 parts |
        X is a mixed bag, unpack it | can you break X into smaller pieces |
        for X, I'd like the early ones separate from the late ones |
        X lumps several things together, pull them apart | divide X by cause | X is too broad |
        give me a breakdown of X | go one level deeper on X | inside X I want to distinguish staff from machines |
        carve X up | X should be two categories: big and small | the X one is huge, what are its subtypes
    """,
    "rename": """
        rename X to payments | call X payments instead | X should be called payments | change the name of X |
        relabel X as payments | a better name for X would be payments | I don't like the name X, use payments |
        change X to say payments | fix the spelling of X | X sounds odd, let's go with payments | retitle X |
        we call X payments here | name X payments | the label X is confusing, make it read payments | X -> payments |
        can X be titled payments | X is a bad label, payments is clearer | let's say payments rather than X |
        the wording of X should be payments | keep X as it is but call it payments |
        my boss knows X as payments, use that term | please reword the X heading to payments |
        swap the name X for payments | X should be spelled differently
    """,
    "add": """
        add a category for parking | create a new group called pricing | I need one for security problems |
        there should be a category about food | you're missing returns | add praise | make a new bucket for spam |
        what about seating? that deserves its own category | can we also track mentions of competitors |
        nothing covers accessibility, include it | new label: feature requests |
        I'd like an extra group for wifi complaints | lots of people mention noise and it has no category |
        there's nothing for parking, can you make one | we need a separate bucket for fraud |
        I noticed many about noise, give them a group | add one more: pricing |
        could you create a category for thank-you notes | start a new group for security |
        also include a label for outages | a category is missing for data loss
    """,
    "drop": """
        drop X | delete X | remove the X category | get rid of X | I don't care about X | X is useless, lose it |
        we don't need X | take X out | scrap X and Y | X isn't relevant | discard the X group | ditch X | X can go |
        leave X out of the results | kill the one about X | we can live without X | X is noise, throw it away |
        no point keeping X | please take away the one about X | X is out of scope, cut it | eliminate X |
        I never want to see X | forget about X | remove X and Y, they're not our concern | bin X
    """,
    "move": """
        move row 12 to X | row 12 should be X | put row 12 in X | row 12 is wrong, it's X | reassign row 12 to X |
        row 12 isn't X, it's Y | relabel row 12 as X | row 12 goes under X | change row 12 to X |
        row 12 is really about X | you misfiled row 12, that is X | tag row 12 with X |
        row 12 fits none of them, take it out | row 12 is in the wrong place, it belongs with X |
        row 12 should go in X, not Y | file row 12 under X |
        row 12 has nothing to do with X, they mean Y. put it there | can you switch row 12 over to X | row 12 -> X |
        mark row 12 as X | row 12 is mislabelled, should be X | shift row 12 from X to Y
    """,
    "explain": """
        why is row 12 there? | explain row 12 | why did row 12 get X | how come row 12 is in X |
        what made you put row 12 under X? | what's the evidence for row 12 | tell me about row 12 | justify row 12 |
        I don't understand the label on row 12 | what is row 12 doing in X? | where did row 12 go and why |
        what's the reasoning behind row 12 | how sure are you about row 12 | why row 12 |
        what's the reason row 12 was tagged X? | can you explain how row 12 ended up in X |
        on what basis is row 12 X | row 12 looks odd, why is it labelled that way? | walk me through row 12 |
        which words put row 12 there? | why wasn't row 12 put in X?
    """,
    "show": """
        show X | what's in X? | give me some examples of X | let me read a few from X | quotes for X please |
        what do the X ones look like | sample rows from X | open X | how many are in X? |
        what are people saying about X | list the texts under X | can I see X | examples from X |
        pull up some X texts | I want to look at the X ones | what does a typical X say |
        display a few real messages in X | what kind of thing ends up in X? | show me what you put under X
    """,
    "leftovers": """
        what's in the leftovers? | show the uncovered rows | which ones didn't fit anywhere | what has no category |
        show me the unlabelled texts | what's left over | anything that wasn't sorted? |
        let me see the unassigned ones | what did you fail to classify | what fell through the cracks |
        look at the rest that matched nothing | outliers? | show the uncategorized ones |
        which texts didn't get a label | anything that doesn't fit a category? | what about the rows with no group |
        let me see what wasn't covered | the ones that matched none of these | what's in the other pile |
        what remains unclassified | did any get left out?
    """,
    "overview": """
        show the categories | what have we got so far | give me the counts | overview | print the table again |
        how many are in each group | summary please | where do things stand | show the whole tree | list the groups |
        what are the biggest categories | recap the current breakdown | what categories do we have now | show totals |
        all groups and their sizes | current list with numbers | remind me of the groups |
        how does it break down at the moment
    """,
    "undo": """
        undo | undo that | go back | take that back | revert | that was a mistake, restore it |
        cancel the last change | I preferred it before | roll back the merge | never mind, change it back |
        reverse what you just did | return to the previous version | ctrl-z | oops, undo |
        wait, that's wrong, go back a step | scratch that | put it back | no, I didn't mean that, revert it |
        can we undo the last thing | that made it worse, change it back | unmerge those
    """,
    "unclear": """
        hello | thanks | what can you do | hmm | who are you | what's the weather like | ok | write me a poem |
        that's interesting | no | yes | this is wrong | fix it
    """,
}


def phrasings() -> list[tuple[str, str]]:
    return [(one.strip(), action) for action, listed in PHRASINGS.items() for one in listed.split("|")]
