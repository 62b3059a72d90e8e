"""The method's one set of constants. Times are in sampling intervals."""

from math import inf, log

import numpy as np

from genewire.selection.gibbs import Effort

# The target's equation holds for this power of its linear amount, which evens out the noise.
ROOT = 0.45
MOST_INTERVALS = 48  # in a series of usual length; where sampling is denser, an interval spans several
STEPS = 4  # into which an interval is cut

# A regulator's possible actions: each timing with each shape.
TIMINGS = ((0.0, True), (0.12, False), (0.7, False), (1.7, False))  # protein lag; held from the start or not
SHAPES = ((1, 0.3), (4, 0.13), (3, 0.4), (4, 0.85))  # Hill steepness; threshold within the range
LOWEST_THRESHOLD = 0.02  # of the top of the range
SMOOTHER_LENGTHS = np.geomspace(1, 32, 6)
SMOOTHER_NOISES = np.geomspace(0.003, 10, 8)
RAW_SHARE = 0.4  # of a regulator's departure from its smooth curve that counts as real
STEADY_NOISE = 1.3  # of a regulator in a steady state, relative to its measurement noise
STEADY_MOVED = 1 / 7  # how often a steady state moves a regulator
STEADY_SHIFT = 5.0  # by how many times that noise
STEADY_KEPT = 0.25  # of the departure of a regulator that did not move
USUAL_SPREAD = 0.25  # of an action between 0 and 1
STANDARDISING = 0.7  # 1: every action is as likely to matter; 0: in proportion to how much it varies

# The grid. Variances are relative to the noise of one interval.
DECAYS = (0.15, 0.3, 0.6, 1.2, 2.4)
NOISES = ((0.1, 0.0), (0.7, 0.0), (0.1, 2.0), (0.7, 10.0))  # measurement's share; hidden regulator's variance
HIDDEN_MEMORY = 3.0  # correlation time of the hidden regulator
HIDDEN_LOG_ODDS = -2.0  # it can stand in for any regulator, so it is a last resort
STEADY_VARIANCE = 0.3  # of a steady state, relative to the free process
SLABS = (0.2, 1.2, 8.0)  # prior variance of a coefficient

# Priors, before they are learnt from the data.
EXPECTED_REGULATORS, MOST_RATE = 2.0, 0.2  # of a gene; and the most that one regulator's share of that may be
MOST_REGULATORS = 8  # of one gene, besides those required
TIMING_SHARES = (0.33, 0.005, 0.365, 0.3)  # the shortest lag is rare: it lets a target explain its regulator
SHAPE_SHARES = (0.26, 0.24, 0.26, 0.24)
ACTIVATION, ACTIVATION_PRECISION, MOST_ONE_SIDED = 0.575, 64.0, 0.85  # the share of edges that activate
HINT_SHIFT = log(20)  # of an edge's log odds, that the user's prior gives it at full weight
POWER = 0.7  # of the likelihood, where the rows are few and the genes' residuals independent
MOST_ROWS = 700  # that any data is worth

# Learning them.
LEARNT_FROM = 200  # targets at most
HUB_POWER = 0.7
TRUSTED_GENES = 30  # with this many targets, half of their residuals' correlation counts as shared noise
GRID_PSEUDOCOUNT, WAY_PSEUDOCOUNT = 5.0, 20.0
LIKENESS = 3  # a high power of the correlation: series that are only partly alike still tell causes apart

# Stimuli.
STIMULUS_SIZE = 3.0  # in standard deviations of a regulator's action
STIMULATED_SHARE = 0.2
WINDOW_BOUNDS = 32  # times in a series at which an unnamed stimulus may start or end
WINDOWS = 3  # that the sampler is offered for each series
SHARED_WINDOW = 4.0  # odds that a series has the window of another
WINDOW_POWER = 0.5
MOST_EPISODES = 64

# Baselines of series.
BASELINE_TIMES, MOST_BASELINES = 4, 100  # least times of a series that has one; most such series
BASELINE_PARTS = 6  # of a series, that its baseline is a weighted mean of
LASTING = 0.07  # least share of the genes' variance that sets series apart both at their start and their end
GROUP_GAP = 2.0  # by which a difference between groups of series exceeds the usual one
PROBED = 40  # targets on which baselines are tried
BASELINE_EVIDENCE = 1.0  # the mean log evidence that they need
BASELINE_SIZE, BASELINE_LEFT = 1.7, 0.7  # of a series' own basal rate, with its baseline and without

# Hidden factors.
FACTOR_GENES = 4  # that share one, at least
FACTOR_EDGE, SAMPLE_FACTOR_EDGE = 1.0, 1.2  # by which its singular value exceeds the largest of noise
FACTOR_RATE = 0.3
MOST_FACTORS = 12
SPARED_ROWS, ROWS_PER_FACTOR = 48, 12  # with fewer rows, factors cannot be told from regulators
FOLDS = 4
FACTORS_FROM = 500  # genes at most, from which the samples' factors are found
FEWEST_INNER = 12  # times between two others that this takes
FLEETING = 0.25  # most correlation of a sample's factor with that of the next

# Plain courses.
RHYTHM_TIMES = 16  # of a series, at least
PLAIN_LEFT = 0.2  # most share of a gene's variance that the curve leaves

# Sampling. More targets get less effort each at first, but are held to a tolerance all the same.
FEW_REGULATORS = 24  # learning tries them all: a first look and a shortlist would cost about as much
SHORTLIST, FINAL_SHORTLIST = {40: 24, inf: 12}, {40: 24, 400: 16, inf: 12}
RARE_TIMING = 0.02  # below which share a timing is not tried in the end
_LOOK = Effort(chains=3, burn=2, records=4, sweeps=4, stay=3)
_GLANCE = Effort(chains=1, burn=2, records=4, sweeps=4, stay=2)
EARLY_SCREEN, SCREEN = {40: _LOOK, inf: _GLANCE}, {1000: _LOOK, inf: _GLANCE}  # a later round looks again
LEARNING = {
    40: Effort(chains=4, burn=8, records=8, sweeps=24),
    400: Effort(chains=4, burn=4, records=6, sweeps=12, stay=2),
    inf: Effort(chains=2, burn=4, records=6, sweeps=12, stay=2),
}
FINAL = {
    40: Effort(chains=8, burn=10, records=12, sweeps=48, most_sweeps=800, tolerance=0.02),
    400: Effort(chains=8, burn=4, records=12, sweeps=12, most_sweeps=400, tolerance=0.05, stay=2),
    inf: Effort(chains=4, burn=3, records=6, sweeps=6, most_sweeps=400, tolerance=0.05, stay=3),
}
PROPOSALS, PROPOSAL_POWER = 100, 0.75  # the last round proposes points of the grid by their flattened prior
UNSETTLED = 0.05  # a Monte Carlo error that is reported

# Predictions.
HIGHEST_AMOUNT = 1.25  # that regulation can reach; far beyond the data, the equations overshoot
SHORTEST_LAG = 0.05
SHIFT_NOISE = 1.0  # variance of a measured shift about its prediction

# Rate equations. Priors are normal: of a weight's size in natural logs, and of the logs of the others.
LOWEST_AMOUNT = 1e-6  # stands for zero, which keeps the arithmetic clear of slow, subnormal numbers
DECAY_PRIOR = (np.log(0.5), 2.0)  # mean and standard deviation
LEVEL_PRIOR = (0.0, 4.0)  # about the gene's mean amount
WEIGHT_PRIOR = (2.0, 1.5)
THRESHOLD_PRIOR = (0.0, 0.6)  # about the regulator's mean amount
STEEPNESS_PRIOR = (np.log(2), 0.5)
LAG_PRIOR = (np.log(0.5), 2.0)
STIMULUS_PRIOR = (0.0, 2.0)
DRIVE_PRIOR = (1.0, 1.5)  # of the factor on the search's unnamed stimuli
LEAST_DRIVE = 0.05  # in natural logs of the goal
STARTS = ((0.6, 0.7, 2.0), (3.0, 2.0, 1.0), (0.12, 0.15, 0.3))  # decay, lag, weight of a minor edge
RATE_ROUNDS = (4, 6, 10)  # steps of least squares; the noise is estimated again after each round
RATE_STEPS = 4  # into which an interval is cut
PATH_LENGTHS, PATH_NOISES = np.geomspace(1, 32, 6), np.geomspace(1e-5, 10, 13)  # of the regulators' smoother
NOISE_ROOT, BACKGROUND = 0.3, 0.01  # (amount + background) ** root has about even noise
LEAST_NOISE = 0.002  # of that
WILD = 4.0  # the residual, in standard deviations, at which a value counts half
MOST_CORRELATION = 0.7  # of successive residuals; with more, noise could stand in for the whole response
RATE_POWER = 0.6  # of the likelihood
MODEL_ERROR = 0.05  # of any parameter, however clean the data
MISFIT_ERROR, DRIVE_ERROR = 2.0, 0.7  # more, if lasting residuals or unnamed stimuli make all the variation
DOUBTFUL = 0.97  # a gene is also fitted without its edges below this probability,
SEARCH_WORTH = 0.5  # at the price of this share of their log odds
RATE_DRAWS = 32
BOUNDED = 10.0  # the widest ratio of an interval's ends that counts as a bound

# Feedback loops, refined as wholes.
LOOP_MISFIT = 0.05  # a loop is refined if its free run explains this much less of its genes' variation
LOOP_WORTH = 0.5  # of a value in a free run, whose errors last
LOOP_ROUNDS = ((0.3, 4), (0.1, 4), (0.03, 4), (0.0, 12))  # the pull toward the data; steps of least squares
SMALL_CIRCUIT = 50  # the most genes of a network whose loops are refined
LOOP_WORK = 5e6  # the most steps times edges times parameters
