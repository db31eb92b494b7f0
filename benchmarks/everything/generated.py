"""A made-up, heavy-tailed community of any size, as the CSV files that a user would import.

For each researcher there are ten contacts, one question, one and a half answers and a tenth of a paper. People's
activity follows a power law, and so do the sizes of their fields, their names and their words.
"""

from pathlib import Path

import numpy as np
import polars as pl

START, SECONDS = 1_420_070_400, 10 * 365 * 86_400
PEOPLE_PER_FIELD = 400
WORDS_PER_FIELD = 60
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]


class Generator:
    def __init__(self, size):
        self.size, self.random = size, np.random.default_rng(0)
        fields = max(size // PEOPLE_PER_FIELD, 4)
        self.field = np.sort(self.zipf(fields, size, 0.7))
        self.first_of_field = np.searchsorted(self.field, np.arange(fields + 1))
        self.energy = np.r_[0, np.minimum(self.random.pareto(1.3, size) + 1, size / 100).cumsum()]
        self.ids = "r" + pl.Series(self.random.permutation(size)).cast(pl.String)
        self.words = self.made_up_words(2000 + size // 10, 4)
        self.jargon = self.random.integers(len(self.words), size=(fields, WORDS_PER_FIELD))
        given, family = (self.made_up_words(count, 3).str.to_titlecase() for count in (5000, 1000 + size // 5))
        self.names = given[self.zipf(len(given), size, 0.8)] + " " + family[self.zipf(len(family), size, 0.8)]
        places = self.made_up_words(10 + size // 200, 4).str.to_titlecase() + " University"
        self.places = places[self.zipf(len(places), size, 0.7)]

    def zipf(self, kinds, count, exponent):
        chances = np.arange(1, kinds + 1) ** -exponent
        return self.random.choice(kinds, count, p=chances / chances.sum())

    def made_up_words(self, count, syllables):
        parts = self.random.choice(SYLLABLES, (syllables, count))
        return pl.select(pl.concat_str(pl.Series(str(i), part) for i, part in enumerate(parts))).to_series()

    def anyone(self, count):
        return self.energy.searchsorted(self.random.uniform(0, self.energy[-1], count)) - 1

    def near(self, people):
        """Someone for each: mostly of the same field, and likelier the more active they are."""
        low, high = (self.energy[self.first_of_field[self.field[people] + step]] for step in (0, 1))
        colleagues = self.energy.searchsorted(self.random.uniform(low, high)) - 1
        return np.where(self.random.random(len(people)) < 0.8, colleagues, self.anyone(len(people)))

    def times(self, count):
        return np.sort(START + SECONDS * np.sqrt(self.random.random(count))).astype(np.int64)

    def texts(self, people, length, jargon=0.35, separator=" "):
        def word():
            own = self.jargon[self.field[people], self.zipf(WORDS_PER_FIELD, len(people), 0.8)]
            usual = self.zipf(len(self.words), len(people), 1.05)
            return self.words[np.where(self.random.random(len(people)) < jargon, own, usual)]

        words = pl.DataFrame({str(place): word() for place in range(length)})
        return words.select(pl.concat_str(pl.all(), separator=separator)).to_series()

    def people(self):
        interests = self.texts(np.arange(self.size), 4, 0.8, "; ")
        return pl.DataFrame({"id": self.ids, "name": self.names, "institution": self.places, "interests": interests})

    def contacts(self):
        """A quarter are replies, and a seventh repeat an earlier message."""
        count = 10 * self.size
        senders = self.anyone(count * 6 // 10)
        recipients, times = self.near(senders), self.times(len(senders))
        recipients = np.where(recipients == senders, (senders + 1) % self.size, recipients)
        replied = self.random.choice(len(senders), count // 4, replace=False)
        repeated = self.random.integers(len(senders), size=count - len(senders) - len(replied))
        later = np.r_[times[replied], times[repeated]]
        rows = {
            "source": self.ids[np.r_[senders, recipients[replied], senders[repeated]]],
            "target": self.ids[np.r_[recipients, senders[replied], recipients[repeated]]],
            "time": np.r_[times, later + self.random.integers(1, 30 * 86_400, len(later))],
        }
        return pl.DataFrame(rows).sort("time", maintain_order=True)

    def papers(self):
        leads = self.anyone(self.size // 10)
        team = [leads, self.near(leads), self.near(leads)]
        return pl.DataFrame(
            {
                "title": self.texts(leads, 8),
                "abstract": self.texts(leads, 40),
                "year": 1970 + self.times(len(leads)) // (365 * 86_400),
                "authors": self.names[team[0]] + ";" + self.names[team[1]] + ";" + self.names[team[2]],
                "affiliations": self.places[team[0]] + ";" + self.places[team[1]] + ";" + self.places[team[2]],
            }
        ).with_row_index("id")

    def questions_and_answers(self):
        askers, asked = self.anyone(self.size), self.times(self.size)
        questions = {
            "title": self.texts(askers, 8),
            "body": self.texts(askers, 30),
            "tags": self.texts(askers, 2, 1, ";"),
            "asker": self.ids[askers],
            "time": asked,
        }
        answered = np.sort(self.random.integers(self.size, size=self.size * 3 // 2))
        answerers = self.near(askers[answered])
        answers = {
            "question": answered,
            "answerer": self.ids[answerers],
            "body": self.texts(answerers, 20),
            "time": asked[answered] + self.random.integers(60, 3 * 86_400, len(answered)),
            "score": self.random.poisson(1.5, len(answered)),
            "accepted": (np.diff(answered, prepend=-1) > 0) & (self.random.random(len(answered)) < 0.6),
        }
        return pl.DataFrame(questions).with_row_index("id"), pl.DataFrame(answers).with_row_index("id", self.size)


def write_community(size, folder):
    generator = Generator(size)
    Path(folder).mkdir(parents=True)
    for name in ("people", "contacts", "papers"):
        getattr(generator, name)().write_csv(Path(folder, f"{name}.csv"))
    for name, rows in zip(("questions", "answers"), generator.questions_and_answers(), strict=True):
        rows.write_csv(Path(folder, f"{name}.csv"))
