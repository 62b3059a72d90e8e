"""The model's one set of constants. Times are in the data's own unit (see `rows.time_unit`)."""

# The target's equation holds for this power of its linear level, which evens out the noise.
ROOT = 0.45

# A regulator's possible actions: each timing with each shape.
TIMINGS = ((0.0, True), (0.7, False), (1.7, False))  # protein lag; whether it is held at the interval's start
SHAPES = ((1, 0.3), (4, 0.13), (3, 0.4), (4, 0.85))  # Hill steepness; threshold within the range
RAW_SHARE = 0.4  # of a regulator's departure from its smooth curve that counts as real
STEADY_NOISE = 1.3  # of a regulator in a steady state, relative to its measurement noise
STANDARDISING = 0.7  # 1: every action is as likely to matter; 0: in proportion to how much it varies

# Causes from outside.
STIMULUS_SIZE = 3.0  # in standard deviations of a regulator's action
EPISODES = 8  # times at which an unnamed stimulus may end

# The grid. Variances are relative to the noise of one interval.
DECAYS = (0.15, 0.3, 0.6, 1.2, 2.4)
NOISES = ((0.1, 0.0), (0.7, 0.0), (0.1, 2.0), (0.7, 10.0))  # measurement's share; hidden regulator's variance
HIDDEN_MEMORY = 3.0  # correlation time of the hidden regulator
HIDDEN_LOG_ODDS = -2.0  # it can stand in for any regulator, so it is a last resort
STEADY_VARIANCE = 0.3  # of a steady state, relative to the free process
SLABS = (0.2, 1.2, 8.0)  # prior variance of a coefficient

# Priors, before they are learnt from the data.
EXPECTED_REGULATORS = 2.0
STIMULATED_SHARE = 0.2
MOST_REGULATORS = 8  # of one gene, besides those required
POWER = 0.65  # of the likelihood, where the genes' residuals are independent
