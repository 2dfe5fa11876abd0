"""Many runs at once: basin maps, hyperparameter maps, the fair race and clouds."""
