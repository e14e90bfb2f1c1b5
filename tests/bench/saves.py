"""Saves alone and beside an import: the part of `scale` that times them, without the rest."""

import os

from support.generated import write_outputs

from bench import scale

ONLY_WHEN_NAMED = True


def run(assay):
    for size, study in zip(scale.SIZES, scale.STUDIES, strict=True):
        assay.run("import", study, write_outputs(assay.folder / "rows.jsonl", size))
    os.sync()
    scale.saves(assay)
    scale.saves_beside_import(assay)
