"""The parts of the benchmark suite, and what they share with the GPU bundle."""
