//! Gradient descent, with a step for each weight that suits its history.

use std::ops::RangeInclusive;

const ROUNDS: usize = 300;
const STEP: f32 = 0.5;

/// The weights within `bounds` at which a loss is least. `add_gradient` adds that loss's gradient, and `decay` says how
/// strongly the weights are drawn towards zero.
pub fn descend(bounds: &[RangeInclusive<f32>], decay: f32, add_gradient: impl Fn(&[f32], &mut [f32])) -> Vec<f32> {
    let (mut weights, mut history) = (vec![0.0f32; bounds.len()], vec![1e-6f32; bounds.len()]);
    for _ in 0..ROUNDS {
        let mut gradient: Vec<f32> = weights.iter().map(|weight| decay * weight).collect();
        add_gradient(&weights, &mut gradient);
        for (at, slope) in gradient.into_iter().enumerate() {
            history[at] += slope * slope;
            weights[at] =
                (weights[at] - STEP * slope / history[at].sqrt()).clamp(*bounds[at].start(), *bounds[at].end());
        }
    }
    weights
}
