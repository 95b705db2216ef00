"""Gives each of about 100,000 words the meaning that a multilingual sentence model finds in it alone.

    distil.py CORPUS OUT

Writes OUT/words.txt, a word a line, and OUT/meanings.f32, with DIMENSIONS little-endian floats for each.
"""

import json
import string
import sys
from collections import Counter
from pathlib import Path

import regex
import torch
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerBase

TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The teacher cuts many English words into pieces. This model's vocabulary has them whole.
ENGLISH = "google-bert/bert-base-uncased"
DIMENSIONS = 128
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー"
# How many of the teacher's pieces to take in each script. It lists the most frequent first.
QUOTAS = {
    r"▁\p{Latin}+": 30_000,
    r"▁\p{Cyrillic}+": 11_000,
    r"▁\p{Arabic}+": 7_000,
    r"▁\p{Devanagari}+": 4_000,
    r"▁\p{Hangul}+": 2_000,
    r"▁\p{Greek}+": 1_000,
    r"\p{Thai}{1,6}": 1_500,
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー]{1,6}": 14_000,
}


def pieces(tokenizer: PreTrainedTokenizerBase, pattern: str) -> list[str]:
    ranked = sorted(tokenizer.get_vocab().items(), key=lambda item: item[1])
    return [piece.lstrip("▁") for piece, _ in ranked if regex.fullmatch(pattern, piece)]


def vocabulary(teacher: PreTrainedTokenizerBase, corpus: Path) -> list[str]:
    word = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+")
    rows = (json.loads(line) for file in sorted(corpus.glob("*/*.jsonl")) for line in file.read_bytes().splitlines())
    counts = Counter(found for row in rows for found in word.findall(row["text"].lower()))
    words = [*f"0{string.punctuation}。、「」“”«»¿¡؟،।"]
    words += [found for found, count in counts.most_common() if count >= 3 and len(found) <= 20]
    words += pieces(AutoTokenizer.from_pretrained(ENGLISH), "[a-z]+")
    words += [piece for pattern, quota in QUOTAS.items() for piece in pieces(teacher, pattern)[:quota]]
    return list(dict.fromkeys(found.lower() for found in words))


@torch.inference_mode()
def meanings(teacher: PreTrainedTokenizerBase, words: list[str]) -> torch.Tensor:
    model = AutoModel.from_pretrained(TEACHER)
    encoded = teacher(words)["input_ids"]
    vectors = torch.empty(len(words), model.config.hidden_size)
    for length in {len(ids) for ids in encoded}:
        for rows in torch.tensor([row for row, ids in enumerate(encoded) if len(ids) == length]).split(256):
            vectors[rows] = model(torch.tensor([encoded[row] for row in rows])).last_hidden_state.mean(1)
    vectors -= vectors.mean(0)
    variances, axes = (part.flip(-1)[..., :DIMENSIONS] for part in torch.linalg.eigh(vectors.T.cov()))
    # Half whitened: the main axes still count for more.
    reduced = vectors @ axes / variances**0.25
    return reduced / reduced.std()


if __name__ == "__main__":
    corpus_directory, out = map(Path, sys.argv[1:])
    teacher_tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    chosen = vocabulary(teacher_tokenizer, corpus_directory)
    out.mkdir(parents=True, exist_ok=True)
    (out / "words.txt").write_text("\n".join(chosen), encoding="utf-8")
    meanings(teacher_tokenizer, chosen).numpy().astype("<f4").tofile(out / "meanings.f32")
