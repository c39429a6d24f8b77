"""What several drawings share: points, outlines and arrows."""
