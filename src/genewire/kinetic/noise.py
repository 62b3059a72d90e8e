"""The noise of the rows, and its removal by a Kalman filter (methods page: "Whitening")."""

import numpy as np

from genewire.jit import kernel
from genewire.kinetic import constants
from genewire.kinetic.rows import Rows


def measurement_variance(rows: Rows, decay: float, share: float) -> float:
    """Of one replicate, so that `share` of a usual interval's noise comes from its two ends."""
    return share * float(np.median(rows.replicates)) / (1 + np.exp(-2 * decay))


def whiten(rows: Rows, decay: float, share: float, hidden: float, columns: np.ndarray) -> float:
    """Make the noise of `columns` (rows, k) independent with variance 1, in place. Returns the log Jacobian."""
    carry = np.exp(-decay * rows.duration)
    process = (
        np.where(rows.timed, 1 - carry**2, constants.STEADY_VARIANCE) * (1 - share) / -np.expm1(-2 * decay)
    )
    measurement = measurement_variance(rows, decay, share) / rows.replicates
    push = rows.timed * (1 - carry) / -np.expm1(-decay) * np.sqrt(hidden)
    memory = np.exp(-(rows.duration + np.roll(rows.duration, 1)) / 2 / constants.HIDDEN_MEMORY)
    start, end = measurement[rows.end - 1], measurement[rows.end]
    return _filter(columns, rows.opens, carry, process, start, end, push, memory)


@kernel
def _filter(
    columns: np.ndarray,
    opens: np.ndarray,
    carry: np.ndarray,
    process: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    push: np.ndarray,
    memory: np.ndarray,
) -> float:
    """A row's noise is `push * hidden + process noise + error at its end - carry * error at its start`.

    The state is the hidden regulator, of variance 1, and the last measurement's error.
    """
    hidden, error = np.zeros(columns.shape[1]), np.zeros(columns.shape[1])
    hidden_variance = covariance = error_variance = log_jacobian = 0.0
    for row in range(len(columns)):
        kept, carried = (0.0, 0.0) if opens[row] else (memory[row], carry[row])
        hidden_variance = 1 - kept * kept * (1 - hidden_variance)
        covariance *= kept
        if opens[row]:
            error_variance = start[row]
        with_hidden = push[row] * hidden_variance - carry[row] * covariance
        with_error = push[row] * covariance - carry[row] * error_variance
        variance = push[row] * with_hidden - carry[row] * with_error + process[row] + end[row]
        pushed, scale, values = push[row] * kept, 1 / np.sqrt(variance), columns[row]
        hidden_gain, error_gain = with_hidden / variance, end[row] / variance
        for column in range(len(values)):
            surprise = values[column] - pushed * hidden[column] + carried * error[column]
            hidden[column] = kept * hidden[column] + hidden_gain * surprise
            error[column] = error_gain * surprise
            values[column] = scale * surprise
        hidden_variance -= hidden_gain * with_hidden
        covariance = -error_gain * with_hidden
        error_variance = end[row] * (1 - error_gain)
        log_jacobian += np.log(scale)
    return log_jacobian
