"""Trains the judge, and writes the weights that the package carries. It takes about an hour:

    pip install -r training/requirements.txt
    python training/train.py DIALOGUE_NLI_FILE FOLDER_FOR_CLONES

The first argument is the training file of songhaoyu/RCDG at commit 962c3b5, with `later</s>earlier</s>label` on each
line.

The judge says whether two statements can both be true now. It is all-MiniLM-L6-v2, retrained to read two at once. It
shares the default embedding model's tokenizer and word vectors, so it needs no download: the package carries only the
trained layers, 11 MB at one byte a weight.

It is trained on these pairs, and on no repository or pair that a benchmark uses:

    20,900  written for this project by a language model, in data/*.txt; model-labelled
     1,253  edits of memory files, READMEs and docs in 97 public repositories; model-labelled
     3,372  neighbouring lines in those repositories, taken to be both true
     6,032  Dialogue NLI (Welleck et al., ACL 2019; MIT): people's sentences, with its authors' automatic labels
     5,400  in each epoch, made from the others by rule in variants.py
     3,500  in a last pass, short plain statements made by plain.py

data/mined.tsv refers to the public lines by commit, and data/licences.tsv names each repository's permissive licence.

A larger base, cross-encoder/nli-deberta-v3-xsmall, was trained on half of the same data. It did better on the written
pairs that were set aside (88% caught and 12% wrongly linked, against 79% and 22%), but no better on facts that look
alike and are both true. It would be a download of 283 MB, so the small base was kept.

Where it fails: it knows little of the world, so it may take a country and a city in it for a conflict. It takes some
things for single that can be many, such as the ports of a server. In long lines it may miss the one change that
matters, and it cannot see the heading that a line stood under. It was trained on English alone.
"""

import argparse
import random
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import torch

from export import export
from model import Judge, joined, pieces_of, tokenizer, word_vectors
from pairs import Pair, dialogue, mined, written
from plain import plain_pairs
from variants import variants_of

WEIGHTS = Path(__file__).parent.parent / "weights" / "judge.onnx"

EPOCHS = 4
BATCH = 32
RATE = 1.5e-4
EDITED = 2400
RECAST = 3000
PLAIN = 3500
REPEATED = 5000
SWAPPED = 0.35
RENAMED = 0.25
# BERT numbers its words by frequency. From here on they name a topic, and do not shape a sentence.
FIRST_RARE_WORD = 3500
# Pairs of these sources that do not clash are mostly easy, so each epoch takes only a share of them.
SHARE_OF_EASY = {"dialogue": 0.6, "neighbours": 0.35}

Example = tuple[list[int], list[int], bool]


def varied(older: list[int], newer: list[int], clashes: bool) -> Example:
    """Neither the order of a pair nor the name of what both speak of decides whether it clashes."""
    shared = [one for one in set(older) & set(newer) if one >= FIRST_RARE_WORD]
    if shared and random.random() < RENAMED:
        old, new = random.choice(shared), random.randrange(FIRST_RARE_WORD, tokenizer.vocab_size)
        older, newer = ([new if one == old else one for one in side] for side in (older, newer))
    stop = tokenizer.convert_tokens_to_ids(".")
    older, newer = (side[:-1] if side[-1] == stop and random.random() < 0.3 else side for side in (older, newer))
    return (newer, older, clashes) if random.random() < SWAPPED else (older, newer, clashes)


def batches_of(examples: list[Example]) -> list[list[Example]]:
    """Of about one length each, so that little time goes to padding."""
    ordered = sorted(examples, key=lambda one: (len(one[0]) + len(one[1])) * random.uniform(0.9, 1.1))
    return [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]


def odds_of(judge: Judge, vectors: torch.Tensor, batch: list[Example]) -> torch.Tensor:
    ids, roles = (
        torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
        for rows in zip(*(joined(older, newer) for older, newer, _ in batch), strict=True)
    )
    return judge(vectors[ids], roles, (ids != tokenizer.pad_token_id).float())


def report(judge: Judge, vectors: torch.Tensor, pairs: list[Pair]) -> None:
    judge.eval()
    linked = defaultdict(list)
    with torch.no_grad():
        for pair in pairs:
            odds = odds_of(judge, vectors, [(pieces_of(pair.older), pieces_of(pair.newer), pair.clashes)])
            linked[pair.source, pair.clashes].append(odds.item() > 0)
    for (source, clashes), found in sorted(linked.items()):
        print(f"  {source}: {sum(found)} of {len(found)} {'caught' if clashes else 'wrongly linked'}", flush=True)


def learn(judge: Judge, epochs: int, top_rate: float, draw: Callable[[], list[Pair]]) -> None:
    random.seed(1)
    vectors = word_vectors()
    # What is new has further to go than what the base has learned.
    fresh = [judge.roles, *judge.head.parameters()]
    learned = [one for one in judge.parameters() if all(one is not other for other in fresh)]
    optimiser = torch.optim.AdamW([{"params": learned}, {"params": fresh}], fused=True)
    began = time.monotonic()
    for epoch in range(epochs):
        batches = batches_of([varied(pieces_of(one.older), pieces_of(one.newer), one.clashes) for one in draw()])
        random.shuffle(batches)
        judge.train()
        for at, batch in enumerate(batches):
            progress = (epoch + (at + 1) / len(batches)) / epochs
            rate = top_rate * min(progress / 0.05, (1 - progress) / 0.95)
            optimiser.param_groups[0]["lr"], optimiser.param_groups[1]["lr"] = rate, 5 * rate
            targets = torch.tensor([0.97 if clashes else 0.02 for _, _, clashes in batch])
            loss = torch.nn.functional.binary_cross_entropy_with_logits(odds_of(judge, vectors, batch), targets)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(judge.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            if at % 100 == 0:
                print(f"{progress:.0%} after {time.monotonic() - began:.0f} s", flush=True)


def epoch_of(pairs: list[Pair]) -> list[Pair]:
    given = [one for one in pairs if not one.is_set_aside]
    taken = [one for one in given if one.clashes or random.random() < SHARE_OF_EASY.get(one.source, 1)]
    return taken + variants_of(given, EDITED, RECAST)


def finish(judge: Judge, pairs: list[Pair]) -> None:
    """A short, gentle pass with the plain pairs, among enough of the others that those are not forgotten."""
    learn(judge, 1, RATE / 3, lambda: plain_pairs(PLAIN) + random.sample(epoch_of(pairs), REPEATED))


def train(pairs: list[Pair]) -> Judge:
    torch.manual_seed(1)
    judge = Judge()
    learn(judge, EPOCHS, RATE, lambda: epoch_of(pairs))
    finish(judge, pairs)
    report(judge, word_vectors(), [one for one in pairs if one.is_set_aside])
    return judge


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dialogue", type=Path, help="the file of Dialogue NLI pairs")
    parser.add_argument("clones", type=Path, help="a folder for the repositories that data/mined.tsv refers to")
    given = parser.parse_args()
    export(train(written() + mined(given.clones) + dialogue(given.dialogue)), WEIGHTS)
