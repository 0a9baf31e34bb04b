//! Colours by meaning.
//!
//! They are chosen in OKLCH. Lanes differ in lightness, which every reader sees. The first hues lie
//! far apart on the blue-yellow axis, which red-green colour blindness leaves alone.

use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub [u8; 3]);

impl Color {
    const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8])
    }

    /// This colour moved `percent` of the way to another.
    pub(super) fn toward(self, other: Self, percent: u32) -> Self {
        let mix =
            |i: usize| u32::from(self.0[i]) * (100 - percent) + u32::from(other.0[i]) * percent;
        Self([0, 1, 2].map(|i| (mix(i) / 100) as u8))
    }

    /// Near-black or white, whichever reads better on this colour.
    pub(super) fn contrast(self) -> Self {
        let [r, g, b] = self.0.map(|channel| u32::from(channel).pow(2));
        Self::hex(if 21 * r + 72 * g + 7 * b > 1_900_000 { 0x10141c } else { 0xffffff })
    }

    fn oklch(lightness: f64, chroma: f64, hue: f64) -> Self {
        let (b, a) = hue.to_radians().sin_cos();
        let linear = |chroma: f64| {
            let cone = |x: f64, y: f64| (lightness + chroma * (x * a + y * b)).powi(3);
            let (l, m, s) =
                (cone(0.39634, 0.21580), cone(-0.10556, -0.06385), cone(-0.08948, -1.29149));
            [
                4.07674 * l - 3.30771 * m + 0.23097 * s,
                -1.26844 * l + 2.60976 * m - 0.34132 * s,
                -0.00420 * l - 0.70342 * m + 1.70761 * s,
            ]
        };
        // A colour outside sRGB gives up chroma, never lightness.
        let in_gamut = (0..=20)
            .map(|cut| linear(chroma * f64::from(20 - cut) / 20.0))
            .find(|rgb| rgb.iter().all(|channel| (0.0..=1.0).contains(channel)));
        let encode =
            |x: f64| if x < 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
        Self(in_gamut.unwrap_or([1.0; 3]).map(|x| (encode(x) * 255.0).round() as u8))
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", u32::from_be_bytes([0, self.0[0], self.0[1], self.0[2]]))
    }
}

/// What a colour means; the theme decides what it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    /// One of the hues, and one of its shades.
    Shade(u8, u8),
    /// A place on the ramp from low to high.
    Ramp(u8),
    Paper,
    /// A cell or box with nothing in it.
    Empty,
    Rule,
    Muted,
    Text,
    Accent,
    Bad,
}

const HUES: [f64; 8] = [255.0, 72.0, 172.0, 2.0, 305.0, 118.0, 215.0, 40.0];
const SHADES: usize = 64;

impl Ink {
    /// The hue of `group`, in the shade of its `member` out of `members`.
    pub fn member(group: i64, member: i64, members: i64) -> Self {
        let shade = if members > 1 { member as f64 / (members - 1) as f64 } else { 0.4 };
        Self::Shade(group.rem_euclid(HUES.len() as i64) as u8, (shade * (SHADES - 1) as f64) as u8)
    }

    /// A fill that tells one of a few things from the others.
    pub fn category(index: i64) -> Self {
        Self::member(index, [3, 7, 0, 5][(index / HUES.len() as i64).rem_euclid(4) as usize], 9)
    }

    /// The same hue as [`Ink::category`], strong enough for a line.
    pub fn strong(index: i64) -> Self {
        Self::member(index, 1, 2)
    }

    pub fn ramp(value: i64, low: i64, high: i64) -> Self {
        let span = (high as f64 - low as f64).max(1.0);
        Self::Ramp(((value as f64 - low as f64) / span * 255.0) as u8)
    }
}

pub(super) struct Palette {
    theme: Theme,
    shades: Vec<Color>,
    ramp: Vec<Color>,
}

impl Palette {
    pub fn of(theme: Theme) -> &'static Self {
        static PALETTES: [OnceLock<Palette>; 2] = [OnceLock::new(), OnceLock::new()];
        PALETTES[theme as usize].get_or_init(|| Self::new(theme))
    }

    fn new(theme: Theme) -> Self {
        let dark = theme == Theme::Dark;
        let between = |[from, to]: [f64; 2], t: f64| from + (to - from) * t;
        let shade = |index: usize| {
            let t = (index % SHADES) as f64 / (SHADES - 1) as f64;
            let (lightness, chroma) =
                if dark { ([0.40, 0.82], [0.085, 0.125]) } else { ([0.91, 0.60], [0.065, 0.15]) };
            let drift = if dark { [-8.0, 8.0] } else { [8.0, -8.0] };
            let hue = HUES[index / SHADES];
            // As pigments do, lighter shades lean to yellow and darker ones to violet.
            let lean = if (100.0..300.0).contains(&hue) { -1.0 } else { 1.0 };
            Color::oklch(between(lightness, t), between(chroma, t), hue + lean * between(drift, t))
        };
        let ramp = |index: usize| {
            let t = index as f64 / 255.0;
            if dark {
                Color::oklch(
                    between([0.33, 0.87], t),
                    between([0.08, 0.13], t),
                    between([280.0, 112.0], t),
                )
            } else {
                Color::oklch(
                    between([0.97, 0.52], t),
                    between([0.06, 0.14], t),
                    between([105.0, 268.0], t),
                )
            }
        };
        Self {
            theme,
            shades: (0..HUES.len() * SHADES).map(shade).collect(),
            ramp: (0..256).map(ramp).collect(),
        }
    }

    pub fn color(&self, ink: Ink) -> Color {
        let pair = match ink {
            Ink::Shade(hue, shade) => {
                return self.shades[usize::from(hue) * SHADES + usize::from(shade).min(SHADES - 1)];
            }
            Ink::Ramp(place) => return self.ramp[usize::from(place)],
            Ink::Paper => [0xffffff, 0x14171c],
            Ink::Empty => [0xf0f2f5, 0x1f242d],
            Ink::Rule => [0xc9cfd8, 0x3a424f],
            Ink::Muted => [0x5d6675, 0x9aa4b4],
            Ink::Text => [0x1a202b, 0xe9edf3],
            Ink::Accent => [0x1f5fd6, 0x7fb0ff],
            Ink::Bad => [0xc92a3c, 0xff7b86],
        };
        Color::hex(pair[self.theme as usize])
    }

    /// The colour of something that is not part of the selection.
    pub fn faded(&self, ink: Ink) -> Color {
        self.color(ink).toward(self.color(Ink::Paper), 68)
    }
}
