"""The stages that prepare the values for both methods, or for the LDA alone."""
