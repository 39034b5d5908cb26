//! Finding the first moment within a step at which two bodies touch.

use orrery_core::Vector3;

/// How often a step is halved to find the moment.
const HALVINGS: i32 = 44;

/// Two bodies that touch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Contact {
    pub time: f64,
    /// Their indices.
    pub pair: [usize; 2],
}

/// The control points of a cubic Bézier curve.
type Curve = [Vector3<f64>; 4];

/// One body's way through a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub body: usize,
    pub radius: f64,
    /// Tracers pass through each other.
    pub is_massive: bool,
    /// The positions at the two ends of the step.
    pub positions: [Vector3<f64>; 2],
    /// The velocities there.
    pub velocities: [Vector3<f64>; 2],
}

#[derive(Clone, Copy, Debug)]
struct Swept {
    path: Path,
    curve: Curve,
    /// The ends of the range of x that the body covers.
    low: f64,
    high: f64,
}

/// The memory for a search, which sorts the massive bodies along x and so costs about N log N.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sweep(Vec<Swept>);

impl Sweep {
    /// The first contact among the `paths` of a step of this `duration` from the time `start`.
    pub fn first_contact(
        &mut self,
        start: f64,
        duration: f64,
        paths: impl Iterator<Item = Path> + Clone,
    ) -> Option<Contact> {
        let all = paths.map(|path| Swept::new(path, duration));
        self.0.clear();
        self.0.extend(all.clone().filter(|swept| swept.path.is_massive));
        self.0.sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        let massive = &self.0[..];
        let widest = massive.iter().map(|swept| swept.high - swept.low).fold(0.0, f64::max);

        let mut first: Option<(f64, [usize; 2])> = None;
        let mut try_against = |one: &Swept, others: &[Swept]| {
            for other in others.iter().take_while(|other| other.low <= one.high) {
                let reach = one.path.radius + other.path.radius;
                let apart = std::array::from_fn(|k| other.curve[k] - one.curve[k]);
                if reach > 0.0
                    && let Some(share) = first_within(apart, reach, 0)
                    && first.is_none_or(|(earliest, _)| share < earliest)
                {
                    first = Some((share, [one.path.body, other.path.body]));
                }
            }
        };
        for (place, one) in massive.iter().enumerate() {
            try_against(one, &massive[place + 1..]);
        }
        for tracer in all.filter(|swept| !swept.path.is_massive) {
            let from = massive.partition_point(|other| other.low < tracer.low - widest);
            try_against(&tracer, &massive[from..]);
        }
        first.map(|(share, pair)| Contact { time: start + share * duration, pair })
    }
}

impl Swept {
    fn new(path: Path, duration: f64) -> Self {
        let ([from, to], [leaving, arriving]) = (path.positions, path.velocities);
        let third = duration / 3.0;
        let curve = [from, from + leaving * third, to - arriving * third, to];
        let low = curve.iter().map(|point| point.x).fold(f64::INFINITY, f64::min) - path.radius;
        let high = curve.iter().map(|point| point.x).fold(f64::MIN, f64::max) + path.radius;
        Self { path, curve, low, high }
    }
}

/// The share of the `curve` after which it first comes within `reach` of the origin.
fn first_within(curve @ [a, b, c, d]: Curve, reach: f64, depth: i32) -> Option<f64> {
    if a.norm() <= reach || depth == HALVINGS {
        return Some(0.0);
    }
    let chord = d - a;
    // `max` passes over the NaN of a chord with no length.
    let nearest = a + chord * 0f64.max(-a.dot(&chord) / chord.norm_squared()).min(1.0);
    let bulge = (b - a - chord / 3.0).norm().max((d - c - chord / 3.0).norm());
    let may_touch = nearest.norm() - bulge <= reach;
    if !may_touch {
        return None;
    }
    let [early, late] = halves(curve);
    let early = first_within(early, reach, depth + 1);
    early.or_else(|| Some(1.0 + first_within(late, reach, depth + 1)?)).map(|share| 0.5 * share)
}

fn halves([a, b, c, d]: Curve) -> [Curve; 2] {
    let (ab, bc, cd) = (0.5 * (a + b), 0.5 * (b + c), 0.5 * (c + d));
    let (abc, bcd) = (0.5 * (ab + bc), 0.5 * (bc + cd));
    let middle = 0.5 * (abc + bcd);
    [[a, ab, abc, middle], [middle, bcd, cd, d]]
}
