"""What the figures' tests share."""

from helpers import validated

from eigenreport.config.checking import checked_settings
from eigenreport.figures.layout.canvas import Canvas


def canvas_of(found, **figures):
    return Canvas(found, checked_settings({"figures": figures})["figures"])


def with_table(found, folder, table, **settings):
    """The findings, with the rows of another table."""
    own = validated(folder, table.to_csv(index=False), label="class", **settings)
    found.plan, found.sample, found.summary, found.profile = own.plan, own.sample, own.summary, own.profile
    return found
