"""Every repair to the stock harness, and the back ends."""
