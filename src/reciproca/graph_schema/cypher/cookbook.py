"""Named queries. Each gives the same rows, in the same order, on both stores."""

from dataclasses import dataclass
from textwrap import dedent

# Parameters with these names take a person, by name, id or ORCID.
PERSON_PARAMETERS = ("who", "other")


@dataclass(frozen=True)
class Recipe:
    name: str
    description: str
    query: str
    embedded_query: str | None = None
    """Where LadybugDB's dialect differs."""

    def text(self, *, embedded: bool) -> str:
        return dedent((embedded and self.embedded_query) or self.query).strip()


_RECIPES = (
    Recipe(
        "mutual-contacts",
        "People who are in contact with both of two people",
        """
        MATCH (:Researcher {id: $who})-[:CONTACTED]-(person:Researcher)
        WITH DISTINCT person
        MATCH (person)-[:CONTACTED]-(:Researcher {id: $other})
        RETURN DISTINCT person.id AS id, person.name AS name
        ORDER BY id
        """,
    ),
    Recipe(
        "reciprocal-pairs",
        "Pairs who have written to each other, by the messages of the quieter one",
        """
        MATCH (a:Researcher)-[:CONTACTED]->(b:Researcher)
        WHERE a.id < b.id
        WITH a, b, count(*) AS sent
        MATCH (b)-[:CONTACTED]->(a)
        WITH a, b, sent, count(*) AS received
        RETURN a.id AS first_id, a.name AS first, b.id AS second_id, b.name AS second, sent, received,
               CASE WHEN sent < received THEN sent ELSE received END AS exchanges
        ORDER BY exchanges DESC, first_id, second_id
        """,
    ),
    Recipe(
        "unanswered-contacts",
        "People whom someone wrote to, and who never wrote back",
        """
        MATCH (me:Researcher {id: $who})-[:CONTACTED]->(person:Researcher)
        WITH me, person, count(*) AS messages
        WHERE NOT EXISTS { MATCH (person)-[:CONTACTED]->(me) }
        RETURN person.id AS id, person.name AS name, messages
        ORDER BY messages DESC, id
        """,
    ),
    Recipe(
        "reply-rates",
        "For each person, the share of those who wrote to them whom they also wrote to",
        """
        MATCH (sender:Researcher)-[:CONTACTED]->(person:Researcher)
        WITH DISTINCT person, sender
        OPTIONAL MATCH (person)-[reply:CONTACTED]->(sender)
        WITH person, sender, count(reply) AS replies
        WITH person, count(*) AS senders, sum(CASE WHEN replies > 0 THEN 1 ELSE 0 END) AS answered
        RETURN person.id AS id, person.name AS name, senders, answered, 1.0 * answered / senders AS reply_rate
        ORDER BY senders DESC, id
        """,
    ),
    Recipe(
        "neighbourhood",
        "Everyone whom a person has exchanged messages or written papers with",
        """
        MATCH (me:Researcher {id: $who})-[:CONTACTED|AUTHORED]-(next)
        WITH DISTINCT me, next
        MATCH (next)-[:AUTHORED*0..1]-(person:Researcher)
        WHERE person.id <> me.id
        WITH DISTINCT me, person
        OPTIONAL MATCH (me)-[message:CONTACTED]->(person)
        WITH me, person, count(message) AS sent
        OPTIONAL MATCH (me)<-[message:CONTACTED]-(person)
        WITH me, person, sent, count(message) AS received
        OPTIONAL MATCH (me)-[:AUTHORED]->(paper:Paper)<-[:AUTHORED]-(person)
        WITH person, sent, received, count(paper) AS papers
        RETURN person.id AS id, person.name AS name, sent, received, papers, sent + received + papers AS ties
        ORDER BY ties DESC, id
        """,
    ),
    Recipe(
        "introduction-path",
        "The shortest chains of contacts and shared papers from one person to another",
        """
        MATCH (me:Researcher {id: $who}), (them:Researcher {id: $other})
        WHERE me <> them
        MATCH path = allShortestPaths((me)-[:CONTACTED|AUTHORED*..10]-(them))
        WHERE all(tie IN relationships(path) WHERE coalesce(tie.initial, true))
        WITH DISTINCT [person IN nodes(path) WHERE person:Researcher | person.name] AS names
        RETURN size(names) - 2 AS go_betweens,
               reduce(chain = names[0], name IN tail(names) | chain + ' > ' + name) AS chain
        ORDER BY go_betweens, chain LIMIT 10
        """,
        """
        MATCH path = (me:Researcher {id: $who})
            -[:CONTACTED|AUTHORED* ALL SHORTEST 1..10 (tie, n | WHERE tie.initial IS NULL OR tie.initial)]-
            (them:Researcher {id: $other})
        WITH DISTINCT list_filter(properties(nodes(path), 'name'), name -> name IS NOT NULL) AS names
        RETURN size(names) - 2 AS go_betweens, list_to_string(' > ', names) AS chain
        ORDER BY go_betweens, chain LIMIT 10
        """,
    ),
    Recipe(
        "bridges",
        "People with contacts or co-authors at the most institutions other than their own",
        """
        MATCH (:Institution)<-[:AFFILIATED_WITH {current: true}]-(person:Researcher)-[:CONTACTED|AUTHORED]-(next)
        WITH DISTINCT person, next
        MATCH (next)-[:AUTHORED*0..1]-(peer:Researcher)
        WITH DISTINCT person, peer
        MATCH (peer)-[:AFFILIATED_WITH {current: true}]->(place:Institution)
        WHERE NOT EXISTS { MATCH (person)-[:AFFILIATED_WITH {current: true}]->(place) }
        WITH person, place.id AS place_id, peer.id AS peer_id
        RETURN person.id AS id, person.name AS name,
               count(DISTINCT place_id) AS institutions, count(DISTINCT peer_id) AS people
        ORDER BY institutions DESC, people DESC, id
        """,
    ),
    Recipe(
        "coauthors",
        "A person's co-authors, by the papers they share",
        """
        MATCH (me:Researcher {id: $who})-[:AUTHORED]->(paper:Paper)<-[:AUTHORED]-(person:Researcher)
        WHERE person.id <> me.id
        RETURN person.id AS id, person.name AS name, count(*) AS papers, max(paper.year) AS last_year
        ORDER BY papers DESC, id
        """,
    ),
    Recipe(
        "citing-strangers",
        "People who cite a person's papers, and have never written one with them",
        """
        MATCH (me:Researcher {id: $who})-[:AUTHORED]->(:Paper)<-[:CITES]-(:Paper)<-[:AUTHORED]-(person:Researcher)
        WHERE person.id <> me.id
        WITH me, person, count(*) AS citations
        WHERE NOT EXISTS { MATCH (me)-[:AUTHORED]->(:Paper)<-[:AUTHORED]-(person) }
        RETURN person.id AS id, person.name AS name, citations
        ORDER BY citations DESC, id
        """,
    ),
    Recipe(
        "tag-experts",
        "People who have answered questions with a tag, by their accepted answers",
        """
        MATCH (:Tag {name: $tag})<-[:TAGGED]-(:Question)<-[:ANSWERS]-(answer:Answer)<-[:WROTE]-(person:Researcher)
        RETURN person.id AS id, person.name AS name, count(*) AS answers,
               sum(CASE WHEN answer.accepted THEN 1 ELSE 0 END) AS accepted
        ORDER BY accepted DESC, answers DESC, id
        """,
    ),
)

COOKBOOK = {recipe.name: recipe for recipe in _RECIPES}
