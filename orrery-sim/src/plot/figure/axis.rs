//! The range of an axis, its ticks and its label.

/// The margin about the data, as a share of their range.
const PADDING: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// The data, with a margin.
    Linear,
    /// The data, and at least this range.
    Including([f64; 2]),
    /// This range, whatever the data.
    Fixed([f64; 2]),
    /// Logarithmic, unless the data span too little for that. Values up to zero are left out.
    Log,
    /// Logarithmic over whole powers of ten, two at least. Values up to zero are left out.
    Decades,
}

#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub unit: String,
    pub scale: Scale,
}

/// An axis that is fitted to its data.
pub struct Ruler {
    is_log: bool,
    /// The ends; as logarithms, if the scale is so.
    ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
    pub label: String,
}

impl Axis {
    pub fn can_show(&self, value: f64) -> bool {
        value.is_finite() && (!matches!(self.scale, Scale::Log | Scale::Decades) || value > 0.0)
    }

    /// Whether `value` is within the range, if that is fixed.
    pub fn reaches(&self, value: f64) -> bool {
        !matches!(self.scale, Scale::Fixed([low, high]) if value < low || value > high)
    }

    /// Fits the axis to `values` that it can show, with room for about `ticks` ticks.
    pub fn fit(&self, values: impl Iterator<Item = f64>, ticks: f64) -> Ruler {
        let widen = |[low, high]: [f64; 2], value: f64| [low.min(value), high.max(value)];
        let data = values.fold([f64::INFINITY, f64::NEG_INFINITY], widen);
        let data @ [low, high] = if data[0] <= data[1] { data } else { [1.0; 2] };
        let padded =
            |[low, high]: [f64; 2]| [low - PADDING * (high - low), high + PADDING * (high - low)];
        match self.scale {
            Scale::Log if high > 4.0 * low => self.logarithmic(padded(data.map(f64::log10)), ticks),
            Scale::Decades => {
                let top = high.log10().ceil();
                self.logarithmic([low.log10().floor().min(top - 2.0), top], ticks)
            }
            Scale::Linear | Scale::Log => self.linear(padded(data), ticks),
            Scale::Fixed(ends) => self.linear(ends, ticks),
            Scale::Including(ends) => {
                let all = ends.into_iter().fold(data, widen);
                let [below, above] = padded(all);
                self.linear([if all[0] == 0.0 { 0.0 } else { below }, above], ticks)
            }
        }
    }

    fn linear(&self, [mut low, mut high]: [f64; 2], count: f64) -> Ruler {
        let size = low.abs().max(high.abs());
        if !size.is_normal() || !(high - low).is_finite() {
            (low, high) = (-1.0, 1.0);
        } else if high - low < 1e-13 * size {
            (low, high) = (low - 0.1 * size, high + 0.1 * size);
        }
        let rough = (high - low) / count;
        let decade = rough.log10().floor() as i32;
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power(decade) >= rough);
        let (step, decade) =
            factor.map_or((power(decade + 1), decade + 1), |f| (f * power(decade), decade));
        let numbers = (low / step - 1e-3).ceil() as i64..=(high / step + 1e-3).floor() as i64;
        // Labels stay short: a common part is taken off, and then a common power of ten.
        let is_far = size > 1e5 * step;
        let offset =
            if is_far { (low / power(decade + 2)).round() * power(decade + 2) } else { 0.0 };
        let largest = (low - offset).abs().max((high - offset).abs());
        let is_plain = (5e-3..1e5).contains(&largest);
        let exponent = if is_plain { 0 } else { largest.log10().floor() as i32 };
        let decimals = (exponent - decade).max(0) as usize;
        let ticks = numbers.map(|number| number as f64 * step).map(|value| {
            let shown = ((value - offset) / step).round() * step / power(exponent) + 0.0;
            (value, format!("{shown:.decimals$}").replace('-', "−"))
        });
        let name = match (is_far, if offset < 0.0 { '+' } else { '−' }) {
            (false, _) => self.name.clone(),
            (true, sign) => format!("{} {sign} {}", self.name, short(offset.abs(), 15)),
        };
        let unit = if exponent == 0 {
            self.unit.clone()
        } else {
            format!("{} {}", ten_to(exponent), self.unit)
        };
        Ruler {
            is_log: false,
            ends: [low, high],
            ticks: ticks.collect(),
            label: labelled(&name, &unit),
        }
    }

    fn logarithmic(&self, ends @ [low, high]: [f64; 2], count: f64) -> Ruler {
        let stride = ((high - low) / count).ceil() as i32;
        let is_plain = low > -3.3 && high < 4.3;
        let is_short = high - low < if is_plain { 2.4 } else { 2.0 };
        let factors: &[f64] = if is_short { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let decades =
            (low.floor() as i32..=high.floor() as i32).filter(|decade| decade % stride == 0);
        let ticks = decades.flat_map(|decade| {
            factors.iter().map(move |&factor| {
                let label = match factor {
                    _ if is_plain => short(factor * power(decade), 3),
                    1.0 => ten_to(decade),
                    _ => format!("{factor}×{}", ten_to(decade)),
                };
                (factor * power(decade), label)
            })
        });
        let ticks =
            ticks.filter(|(value, _)| (low - 1e-9..high + 1e-9).contains(&value.log10())).collect();
        Ruler { is_log: true, ends, ticks, label: labelled(&self.name, &self.unit) }
    }
}

impl Ruler {
    /// Where `value` lies, from 0 at the low end to 1 at the high.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = self.ends;
        ((if self.is_log { value.log10() } else { value }) - low) / (high - low)
    }
}

fn power(exponent: i32) -> f64 {
    10f64.powi(exponent)
}

fn labelled(name: &str, unit: &str) -> String {
    if unit.is_empty() { name.to_owned() } else { format!("{name}  [{}]", unit.trim()) }
}

/// Ten to the `exponent`, with raised digits.
fn ten_to(exponent: i32) -> String {
    const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    let raise = |c: char| c.to_digit(10).map_or('⁻', |digit| RAISED[digit as usize]);
    format!("10{}", String::from_iter(exponent.to_string().chars().map(raise)))
}

/// `value` to at most so many `digits`.
pub fn short(value: f64, digits: usize) -> String {
    let [text] = alike([value], digits);
    text
}

/// The `values` to at most so many `digits`: all with a power of ten, if any needs one.
pub fn alike<const N: usize>(values: [f64; N], digits: usize) -> [String; N] {
    let texts = values.map(|value| format!("{value:.*e}", digits - 1));
    let parts = |text: &str| {
        let (figures, exponent) = text.split_once('e')?;
        Some((figures.parse::<f64>().ok()?, exponent.parse::<i32>().ok()?))
    };
    let is_plain = texts.iter().all(|text| parts(text).is_none_or(|it| (-3..5).contains(&it.1)));
    texts.map(|text| {
        let text = match parts(&text).filter(|_| !is_plain) {
            Some((1.0, exponent)) => ten_to(exponent),
            Some((figures, exponent)) => format!("{figures}×{}", ten_to(exponent)),
            None => (text.parse().unwrap_or(f64::NAN) + 0.0).to_string(),
        };
        text.replace('-', "−")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: [f64; 2]) -> String {
        let ruler =
            Axis { name: "a".into(), unit: "au".into(), scale }.fit(values.into_iter(), 6.0);
        Vec::from_iter(ruler.ticks.into_iter().map(|tick| tick.1).chain([ruler.label])).join(" ")
    }

    #[test]
    fn labels_are_short_and_true_at_any_size() {
        let fixed = |ends| labels(Scale::Fixed(ends), ends);
        assert_eq!(fixed([-0.1, 0.3]), "−0.1 0.0 0.1 0.2 0.3 a  [au]");
        assert_eq!(fixed([0.0, 2e20]), "0.0 0.5 1.0 1.5 2.0 a  [10²⁰ au]");
        assert_eq!(fixed([5.2, 5.200_000_41]), "0 1 2 3 4 a − 5.2  [10⁻⁷ au]");
        assert_eq!(labels(Scale::Log, [1e-16, 1e-7]), "10⁻¹⁶ 10⁻¹⁴ 10⁻¹² 10⁻¹⁰ 10⁻⁸ a  [au]");
        assert_eq!(labels(Scale::Log, [0.2, 2.0]), "0.2 0.5 1 2 a  [au]");
        assert_eq!(labels(Scale::Log, [10.0, 10.0]), "9.0 9.5 10.0 10.5 11.0 a  [au]");
        assert_eq!(alike([3e3, 1e6], 1), ["3×10³", "10⁶"]);
        assert_eq!(alike([-0.002, 300.0], 1), ["−0.002", "300"]);
    }
}
