"""model.npz, as docs/prediction.md describes it. Every version once written must stay readable."""

import json
import tokenize
import zipfile
import zlib
from dataclasses import asdict, replace
from os import PathLike
from typing import Any, TypeVar

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.methods.lda import Lda, NoLda
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.methods.whitening import Whitening
from eigenreport.models.model import Model, Reading
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Rows
from eigenreport.reading.cells.levels import indicator_columns
from eigenreport.result_files.storage import arrays_and_others
from eigenreport.validation.typicality import Typicality

FORMAT_VERSION = 3
# Each array's dimensions. A letter stands for one size throughout; p counts features, q those
# that reach the LDA, and K classes.
SHAPES = {
    "scaler_centre": "p",
    "scaler_scale": "p",
    "pca_mean": "p",
    "pca_eigenvalues": "e",
    "pca_axes": "pa",
    "lda_eigenvalues": "d",
    "lda_coefficients": "pd",
    "lda_centre": "p",
    "lda_offsets": "Kp",
    "lda_counts": "K",
    "lda_priors": "K",
    "typical_centre": "q",
    "typical_offsets": "Gq",
    "typical_varying": "q",
    "typical_limits": "L",
    "typical_counts": "C",
    "typical_calibration": "t",
    "whitening_scale": "q",
    "whitening_flat": "q",
    "whitening_basis": "qr",
    "whitening_gains": "r",
}
# The format's values of `lda_obstacle`, which earlier releases read. Here the counts and priors give the reason.
OBSTACLES = {
    None: "",
    NoLda.NO_LABELS: "no row has a label",
    NoLda.ONE_CLASS: "all labelled rows are in one class",
    NoLda.SINGLE_ROWS: "every class has one row, so there is no scatter within classes to compare with",
    NoLda.ONE_PRIOR: "`lda.priors` leaves only one class with a prior above 1e-12",
    NoLda.EQUAL_MEANS: "the class means are equal, so no direction separates them",
}
AnyModel = TypeVar("AnyModel", bound=Model)
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    EOFError,
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    RuntimeError,
)


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write the model to `path`, in the newest format version."""
    pca, lda, typical = model.pca, model.lda, model.typicality
    whitening = typical.whitening
    stage_arrays, stages = arrays_and_others(model.preparation.packed())
    reduction_arrays, reduction = arrays_and_others(model.reduction.packed())
    description = {
        "features": model.inputs,
        "classes": model.classes,
        "own_labels": model.own_labels,
        "stages": stages,
        "reduction": reduction,
        "scaling": model.scaler.method,
        "pca_kept": pca.kept,
        "lda_kept": lda.kept,
        "lda_rank": lda.classifying_axes,
        "lda_obstacle": OBSTACLES[lda.why_absent],
        "shrinkage": whitening.shrinkage,
        "null_weight": typical.null_weight,
        "degrees_of_freedom": typical.degrees_of_freedom,
        # Without empty `units`, so that the releases that know none still open the file.
        "reading": {key: value for key, value in asdict(model.reading).items() if value or key != "units"},
    }
    arrays = {f"stage_{key}": array for key, array in stage_arrays.items()}
    arrays |= {f"reduction_{key}": array for key, array in reduction_arrays.items()}
    owners = {"scaler": model.scaler, "pca": pca, "lda": lda, "typical": typical, "whitening": whitening}
    for name in SHAPES:
        owner, attribute = name.split("_")
        arrays[name] = pca.loadings if name == "pca_axes" else getattr(owners[owner], attribute)  # only the kept axes
    with open(path, "wb") as stream:
        np.savez(stream, format_version=FORMAT_VERSION, description=json.dumps(description), **arrays)


def load_model(path: str | PathLike[str], kind: type[AnyModel]) -> AnyModel:
    """Open a file of any version, as a model of this `kind`."""
    with open(path, "rb") as stream:
        try:
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
                version = int(archive["format_version"])
                if 1 <= version <= FORMAT_VERSION:
                    described, arrays = json.loads(str(archive["description"])), dict(archive)
                    if version == 1:
                        _upgrade_version_1(described, arrays)
                    if version <= 2:  # every discriminant classified
                        described["lda_rank"] = len(arrays["lda_eigenvalues"])
                    return _build(described, arrays, kind)
        except (*DAMAGE, OSError) as error:
            raise Refusal(
                f"{path} is damaged, or is not an eigenreport model ({error}). Copy it again, or make it anew."
            ) from None
    raise Refusal(
        f"{path} has model format version {version}, but this eigenreport reads up to version {FORMAT_VERSION}. "
        "Upgrade eigenreport."
    )


def _upgrade_version_1(described: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Version 1 held a value for each gap and the names of transforms, in place of stages."""
    described["own_labels"], described["stages"] = None, {"names": list(described["transform"])}
    if arrays["fill"].size:  # it does not say whether these are means or medians, and both apply alike
        described["stages"]["names"].insert(0, "mean")
        arrays["stage_0.fill"] = arrays["fill"]
    # Nor did it hold the law behind a limit that was found by refitting.
    room = described["degrees_of_freedom"] > arrays["whitening_basis"].shape[1]
    hotelling = room and not described["shrinkage"] and len(arrays["typical_limits"]) == len(arrays["lda_counts"])
    arrays["typical_counts"] = arrays["lda_counts"] if hotelling else np.zeros(0)
    arrays["typical_calibration"] = np.zeros(0)
    if described["degrees_of_freedom"] < 2 and not hotelling:  # such a limit marked even the training rows
        arrays["typical_limits"] = np.zeros(0)


def _check(described: dict[str, Any], arrays: dict[str, Any], preparation: Preparation, reduction: Preparation) -> None:
    """Raises ValueError, or IndexError, unless all the parts fit together."""
    inputs = described["features"]
    design = preparation.empty_design(1)
    indicators = indicator_columns(described["reading"].get("levels", {}))
    if not set(indicators) <= set(inputs):
        raise ValueError("its levels do not fit its features")
    row = replace(Rows.of(np.ones((1, len(inputs))), features=inputs), design=design)
    tried = preparation.apply(replace(row, is_indicator=np.isin(inputs, list(indicators))), strict=False)
    sizes = {"p": tried.values.shape[1], "K": len(described["classes"]), "a": described["pca_kept"]}
    sizes["q"] = reduction.apply(tried, strict=False).values.shape[1]
    for name, letters in SHAPES.items():
        array = arrays[name]
        expected = tuple(sizes.setdefault(letter, size) for letter, size in zip(letters, array.shape, strict=True))
        if array.shape != expected or not (np.isfinite(array) | (array > 0) & (name == "lda_eigenvalues")).all():
            raise ValueError(f"{name} does not fit the rest")
    if not {sizes["L"], sizes["C"]} <= {0, sizes["G"]} or described["lda_kept"] > sizes["d"]:
        raise ValueError("its sizes disagree")
    if type(described["lda_rank"]) is not int or not min(1, sizes["d"]) <= described["lda_rank"] <= sizes["d"]:
        raise ValueError("lda_rank does not fit the rest")


def _build(described: dict[str, Any], arrays: dict[str, Any], kind: type[AnyModel]) -> AnyModel:

    def named(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    preparation = Preparation.unpacked(described["stages"] | named("stage_"))
    reduction = Preparation.unpacked(described.get("reduction", {"names": []}) | named("reduction_"))
    _check(described, arrays, preparation, reduction)
    whitening = Whitening(**named("whitening_"), shrinkage=described["shrinkage"])
    typicality = Typicality(
        **named("typical_"),
        whitening=whitening,
        null_weight=described["null_weight"],
        degrees_of_freedom=described["degrees_of_freedom"],
    )
    return kind(
        inputs=described["features"],
        classes=described["classes"],
        preparation=preparation,
        scaler=Scaler(described["scaling"], **named("scaler_")),
        pca=Pca(**named("pca_"), kept=described["pca_kept"], scale=arrays["scaler_scale"]),
        lda=Lda(
            **named("lda_"),
            kept=described["lda_kept"],
            whitening=whitening,
            rank=described["lda_rank"],
        ),
        reading=Reading(**described["reading"]),
        find_typicality=typicality,
        own_labels=described["own_labels"],
        reduction=reduction,
    )
