"""The Methods section, in paragraphs that are true of this run."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from eigenreport.base.spelling import p_equals, percent, plural
from eigenreport.dataset.account import METADATA
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.stages.reduction import Components
from eigenreport.pipeline.tuning import INNER_FOLDS
from eigenreport.statistics.lda.permanova import Permanova
from eigenreport.wording.account import step_sentence
from eigenreport.wording.bibliography import Bibliography
from eigenreport.wording.intervals import resampling
from eigenreport.wording.methods_validation import Cite, Settings, further_tests, validation
from eigenreport.wording.stages import SCALED
from eigenreport.wording.terms import terms_method

CLASSES_NAMED = 15


def methods_text(
    found: Findings, settings: Settings, versions: Mapping[str, str], bibliography: Bibliography
) -> list[str]:
    """Describe the data, the PCA, any LDA with its validation, and the software, citing from the `bibliography`."""
    cite = bibliography.cite
    parts = [_data(found, cite), _pca(found, settings, cite)]
    if not found.lda.why_absent:
        parts += [_lda(found, settings, cite), validation(found, settings, cite), further_tests(found, cite)]
    software = (
        f"We used eigenreport {versions['eigenreport']} with Python {versions['Python']}, NumPy {versions['numpy']} "
        f"({cite('harris2020')}) and Snakemake {versions['snakemake']} ({cite('molder2021')}), and compared its fits "
        f"with those of scikit-learn {versions['scikit-learn']} ({cite('pedregosa2011')}). The random seed was "
        f"{settings['validation']['seed']}."
    )
    return [*(" ".join(filter(None, part)) for part in parts), software]


def _size(rows: int, features: int) -> str:
    return f"{plural(rows, 'observation')} of {plural(features, 'variable')}"


def _leading(ratios: Array) -> str:
    return " and ".join(percent(ratio) for ratio in ratios[:2])


def _data(found: Findings, cite: Cite) -> Iterator[str]:
    profile = found.profile
    # A paper counts its variables without the labels and the metadata.
    start = [step["step"] for step in profile["file_steps"]].index(METADATA)
    first, *steps = profile["file_steps"][start:] + profile["steps"]
    if done := [text for step in steps if (text := step_sentence(step, found.plan.preparation.stages, cite))]:
        yield f"The data comprised {_size(first['rows'], first['features'])}."
        yield from done
    yield f"We analysed {_size(profile['rows'], len(profile['features']))}{_classes(profile)}."


def _classes(profile: Mapping[str, Any]) -> str:
    sizes = profile["classes"]
    if not sizes:
        return ""
    if len(set(sizes.values())) == 1 and len(sizes) > 3:
        detail = f" of {min(sizes.values()):,} each"
    elif len(sizes) > CLASSES_NAMED:
        detail = f" of {min(sizes.values()):,} to {max(sizes.values()):,}"
    else:
        detail = f" ({'; '.join(f'{name}, n = {size:,}' for name, size in sizes.items())})"
    unlabelled = f", apart from {profile['rows_unlabelled']:,} without a class" if profile["rows_unlabelled"] else ""
    return f", in {plural(len(sizes), 'class', 'classes')}{detail}{unlabelled}"


def _pca(found: Findings, settings: Settings, cite: Cite) -> Iterator[str]:
    pca, advice, scaling = found.pca, found.retention, found.scaler.method
    detail = " (zero mean, unit variance)" if scaling == "standard" and not found.plan.is_indicator.any() else ""
    detail = f" ({cite('vandenberg2006')})" if scaling == "pareto" else detail
    yield (
        f"Principal component analysis (PCA; {cite('hotelling1933')}) was performed on the {SCALED[scaling]} "
        f"variables{detail}."
    )
    if scaling == "standard" and found.plan.is_indicator.any():
        yield (
            "Each indicator variable was instead centred and divided by the square root of its level's share of the "
            f"observations, as in factor analysis of mixed data (FAMD; {cite('pages2004')})."
        )
    yield (
        f"The {'first two components' if len(pca.ratios) > 1 else 'only component'} explained "
        f"{_leading(pca.ratios)} of the variance. We kept {plural(pca.kept, 'component')}; parallel analysis "
        f"({cite('horn1965')}), at the 95th percentile of {advice.draws} permutations of each variable, supported "
        f"{advice.by_parallel_analysis or 'none'}."
    )
    if advice.follows_design:
        yield (
            "Values were permuted within the design's groups or blocks, the means of any groups were given random "
            "signs, and any removed effects were removed again."
        )
    if found.intervals.has_ratio.any() or found.intervals.has_loadings.any():
        resamples = resampling(found.intervals, "observations")
        yield f"The PCA's 95% confidence intervals came from {resamples} ({cite('efron1979')})."
    if settings.get("rotation") and pca.kept > 1:
        yield from _rotation(found, settings["rotation"], cite)
    yield from _permanova(found.permanova, found.sample.is_whole, cite)
    yield terms_method(found.terms, cite)


def _rotation(found: Findings, method: str, cite: Cite) -> Iterator[str]:
    then = f", followed by promax with power 4 ({cite('hendrickson1964')})" if method == "promax" else ""
    yield (
        f"The kept components, which together explained {percent(found.pca.ratios[: found.pca.kept].sum())}, were "
        f"rotated by varimax with Kaiser normalisation ({cite('kaiser1958')}){then}."
    )
    adequacy = found.files.json("pca/adequacy.json")
    if adequacy["kmo"] is not None:
        yield (
            f"The Kaiser–Meyer–Olkin measure of sampling adequacy (KMO; {cite('kaiser1974')}) was "
            f"{adequacy['kmo']:.3f}, and Bartlett's test of sphericity ({cite('bartlett1950')}) gave "
            f"χ²({adequacy['df']:.0f}) = {adequacy['chi_square']:,.1f}, {p_equals(adequacy['p_value'])}."
        )


def _permanova(test: Permanova, is_of_all_rows: bool, cite: Cite) -> Iterator[str]:
    if math.isnan(test.r_squared):
        return
    rows = "" if is_of_all_rows else ", in a stratified sample"
    rows += ", after the design's blocks or covariates" if test.is_after_blocks else ""
    yield (
        f"The classes accounted for {percent(test.r_squared)} of the variance{rows} (the R² of PERMANOVA on Euclidean "
        f"distances; {cite('anderson2001')})."
    )
    if not test.dispersion_obstacle:
        yield (
            f"Their dispersions were compared by an F test of the distances to their centroids (after "
            f"{cite('anderson2006')}), corrected for small samples ({p_equals(test.corrected_dispersion_p_value)})."
        )


def _lda(found: Findings, settings: Settings, cite: Cite) -> Iterator[str]:
    lda, own, labelled = found.lda, settings["lda"], int(found.lda.counts.sum())
    yield from _reduction(found, own)
    if isinstance(own["priors"], str):
        priors = (
            "equal prior probabilities"
            if own["priors"] == "equal"
            else "prior probabilities proportional to the class sizes"
        )
    else:
        listed = ", ".join(f"{name} {prior:.3g}" for name, prior in zip(found.plan.classes, lda.priors, strict=True))
        priors = f"specified prior probabilities ({listed})"
    rows = f"all {labelled:,}" if labelled == found.summary.rows else f"the {labelled:,} labelled"
    sources = cite("fisher1936", "rao1948") if len(found.plan.classes) > 2 else cite("fisher1936")
    yield f"Linear discriminant analysis (LDA; {sources}) was fitted to {rows} observations, with {priors}."
    yield from _name_of_the_whole(found, cite)
    if lda.shrinkage:
        shrunk = "The within-class covariance was shrunk towards its diagonal"
        if isinstance(own["shrinkage"], str):
            yield f"{shrunk}, with the Ledoit–Wolf intensity of {lda.shrinkage:.3g} ({cite('ledoit2004')})."
        else:
            yield f"{shrunk} (intensity {lda.shrinkage:.3g}, fixed in advance)."
    if lda.is_truncated:
        leading = "first" if lda.classifying_axes == 1 else f"first {lda.classifying_axes}"
        yield (
            f"Observations were classified on the {leading} of the {len(lda.eigenvalues)} discriminants "
            "(reduced-rank LDA)."
        )
    if lda.infinite.any():
        yield "The within-class covariance was singular, and at least one axis separated classes perfectly."
    elif len(lda.ratios) > 1:
        yield f"The first two discriminants accounted for {_leading(lda.ratios)} of the between-class variance."
    else:
        yield f"The single discriminant had a canonical correlation of {lda.canonical_correlations[0]:.3f}."
    yield "The figures describe each discriminant by its total-sample structure correlations with the variables."


def _reduction(found: Findings, own: Settings) -> Iterator[str]:
    for at, stage in enumerate(found.reduction.stages):
        yield stage.sentence("These") if at and isinstance(stage, Components) else stage.sentence()
    if (wanted := own.get("reduce", {}).get("pca", 1)) != "auto" and wanted < 1:
        yield f"That is the smallest number to reach {100 * wanted:.10g}% of the variance."
    if found.tuning.choices.size:
        both = own.get("select") == "auto" and "auto" in own.get("reduce", {}).values()
        what = (
            "numbers of variables and components were"
            if both
            else f"number of {'variables' if own.get('select') == 'auto' else 'components'} was"
        )
        yield (
            f"The {what} chosen by an inner cross-validation of up to {INNER_FOLDS} folds, as the smallest within "
            f"one standard error of the best accuracy."
        )


def _name_of_the_whole(found: Findings, cite: Cite) -> Iterator[str]:
    """What a reduction that is followed by an LDA is usually called."""
    stages = {stage.name for stage in found.reduction.stages}
    scaled = f"The components were those of the {SCALED[found.scaler.method]} variables"
    if "pls" in stages:
        yield (
            f"{scaled}, with the class indicators as responses, so this is PLS-LDA ({cite('boulesteix2004')}), a "
            f"form of partial least squares discriminant analysis (PLS-DA; {cite('barker2003')})."
        )
    elif "pca" in stages:
        yield (
            f"{scaled}, so this is PCA-LDA, or discriminant analysis of principal components (DAPC; "
            f"{cite('jombart2010')})."
        )
