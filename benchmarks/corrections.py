"""Score the correction detector against labelled prompts.

    python benchmarks/corrections.py TRANSCRIPTS LABELS.jsonl

Each label is `{"file", "line", "label"}`, with `file` relative to TRANSCRIPTS and its first folder
naming the project. `label` is `correction`, `not`, or `unsure`, which is left out.
"""

import argparse
from pathlib import Path

import polars as pl

from plantrack.analysis.corrections import THRESHOLD, scored
from plantrack.transcripts import Selection, load

THRESHOLDS = [step / 4 for step in range(4, 17)]


def labelled(transcripts: Path, labels: Path) -> pl.DataFrame:
    """A table of the labels other than `unsure`, each with its prompt's score. A prompt that the
    reader missed scores 0."""
    prompts = scored(load(Selection(transcripts=(transcripts,))))
    prompts = prompts.with_columns(pl.col("file").str.strip_prefix(f"{transcripts.absolute()}/"))
    return (
        pl.read_ndjson(labels)
        .filter(pl.col("label") != "unsure")
        .select("file", "line", true=pl.col("label") == "correction")
        .join(prompts, on=["file", "line"], how="left")
        .with_columns(pl.col("score").fill_null(0), project=pl.col("file").str.extract("^([^/]*)"))
    )


def rates(true: pl.Series, flagged: pl.Series) -> tuple[float, float]:
    found = int((true & flagged).sum())
    return found / max(int(true.sum()), 1), found / max(int(flagged.sum()), 1)


def best_threshold(rows: pl.DataFrame) -> float:
    def f1(threshold: float) -> float:
        recall, precision = rates(rows["true"], rows["score"] >= threshold)
        return 2 * recall * precision / max(recall + precision, 1e-9)

    return max(THRESHOLDS, key=f1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transcripts", type=Path)
    parser.add_argument("labels", type=Path)
    arguments = parser.parse_args()
    rows = labelled(arguments.transcripts, arguments.labels)
    projects = rows["project"].unique().sort()
    left_out = pl.concat(
        rows.filter(project=project).with_columns(
            flagged=pl.col("score") >= best_threshold(rows.filter(pl.col("project") != project))
        )
        for project in projects
    )
    print(f"{rows.height} prompts, {rows['true'].sum()} corrections, {projects.len()} projects")
    results = {
        "as shipped": rates(rows["true"], rows["score"] >= THRESHOLD),
        "threshold chosen without the project scored": rates(left_out["true"], left_out["flagged"]),
    }
    for name, half in (("even", projects.gather_every(2)), ("odd", projects.gather_every(2, 1))):
        part = rows.filter(pl.col("project").is_in(half.implode()))
        label = f"{name} projects ({part['true'].sum()} corrections)"
        results[label] = rates(part["true"], part["score"] >= THRESHOLD)
    for name, (recall, precision) in results.items():
        print(f"{name:45} recall {recall:.2f}  precision {precision:.2f}")


if __name__ == "__main__":
    main()
