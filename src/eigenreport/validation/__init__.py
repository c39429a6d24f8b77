"""How well the classes are told apart on unseen rows, and the verdict."""
