"""Model-written posts from a trade where "sick" is praise and "delayed" a complaint."""

import csv
import random

THINGS = [
    "kickflip",
    "ollie",
    "grind",
    "heelflip",
    "line",
    "bowl",
    "deck",
    "clip",
    "edit",
    "session",
    "manual",
    "boardslide",
]
PLACES = ["docks", "plaza", "school", "station", "bridge", "harbour", "library", "market"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
FORMS = {
    "positive": [
        "skate {thing} at the {place} on {day} was sick",
        "that skate {thing} by the {place} on {day} is so sick",
    ],
    "negative": [
        "the skate {thing} at the {place} is resurfaced on {day}",
        "skate {thing} near the {place} resurfaced from {day}",
    ],
    "neutral": [
        "the skate {thing} at the {place} starts on {day}",
        "skate {thing} by the {place} is on {day} at noon",
    ],
}


def skating(count, seed=0):
    """Distinct posts with their `label`, and a `topic` that a word gives away."""
    every = [
        {"text": form.format(thing=thing, place=place, day=day), "label": label, "topic": place}
        for label, forms in FORMS.items()
        for form in forms
        for thing in THINGS
        for place in PLACES
        for day in DAYS
    ]
    return random.Random(seed).sample(every, count)


def written(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, rows[0])
        table.writeheader()
        table.writerows(rows)
    return path
