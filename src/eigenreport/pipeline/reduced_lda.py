"""An LDA together with the stages that select or reduce its features."""

from dataclasses import dataclass, field, replace

from eigenreport.methods.lda import Lda, in_features, keeping
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.stages.reduction import LinearStage
from eigenreport.pipeline.tuning import Tuning


@dataclass(frozen=True)
class ReducedLda:
    """An LDA and its own stages. Without `lda.select` or `lda.reduce`, `inner` is the LDA of the features."""

    reduction: Preparation
    inner: Lda  # fitted to the columns that the reduction gives
    tuning: Tuning = field(default_factory=Tuning)  # how their number was chosen, if it was `auto`

    def keeping(self, components: float) -> "ReducedLda":
        """Copy the fit, with as many axes kept as `components` asks for."""
        return replace(self, inner=keeping(self.inner, components))

    def inner_summary(self, summary: Summary) -> Summary:
        """Derive the summary of the columns that reach `inner` from that of the features."""
        return reduced_summary(self.reduction, summary)

    def of_features(self, summary: Summary) -> Lda:
        """Fold the reduction into the LDA's coefficients. `summary` is that of the features."""
        if not self.reduction.stages:
            return self.inner
        coefficients = self.inner.coefficients
        for stage in reversed(_linear_stages(self.reduction)):
            coefficients = stage.pulled_back(coefficients)
        return in_features(self.inner, coefficients, summary)


def reduced_summary(reduction: Preparation, summary: Summary) -> Summary:
    """Derive the summary of what comes out of a `reduction` from that of what goes in."""
    for stage in _linear_stages(reduction):
        summary = stage.summarised(summary)
    return summary


def _linear_stages(reduction: Preparation) -> list[LinearStage]:
    return [stage for stage in reduction.stages if isinstance(stage, LinearStage)]
