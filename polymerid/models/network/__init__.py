"""The method `network`: features, a small perceptron, and the confidence in its answers."""
