"""For the judge: a predicate for each thing that a request in a chat may ask for."""

PREDICATES = {
    "refine": "The user wants the texts sorted by a different criterion.",
    "fewer": "The user wants fewer, broader categories.",
    "more": "The user wants more, finer categories.",
    "merge": "The user wants to combine categories into one.",
    "split": "The user wants to split a category into parts.",
    "rename": "The user wants to change the name of a category.",
    "add": "The user wants to create a new category.",
    "drop": "The user wants to remove a category.",
    "move": "The user says that a row belongs in another category.",
    "explain": "The user asks why.",
    "show": "The user wants to see examples.",
    "leftovers": "The user asks about uncategorised items.",
    "overview": "The user wants a list of all the counts.",
    "undo": "The user wants to undo the last change.",
    "unclear": "This is small talk.",
}
