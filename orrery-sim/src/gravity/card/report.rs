//! The few words that the card's kernels leave for each other and for the host.

/// Defines constants, and `$text`, which declares them in WGSL.
macro_rules! shared_words {
    ($text:ident: $($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: usize = $value;)*

        pub fn $text() -> String {
            [$(format!("const {} = {}u;\n", stringify!($name), $name)),*].concat()
        }
    };
}
pub(crate) use shared_words;

shared_words! { layout:
    /// Set if two points are closer than their digits can tell.
    OUT_OF_DIGITS = 0;
    /// Set if the driver broke off a kernel.
    UNFINISHED = 1;
    /// How long a key has to be, if it was too short.
    WORDS_NEEDED = 2;
    /// The number of active bodies listed so far.
    LISTED = 3;
    /// The box round the bodies, in six words.
    BOUNDS = 4;
    /// The first cell of each row of the tree, and then the number of all.
    ROWS = 10;
    /// The most rows of source cells, which is enough for a billion bodies.
    MOST_ROWS = 12;
    REPORT_LENGTH = ROWS + MOST_ROWS + 2;
    /// The level up to which all bodies are active.
    EVERY_LEVEL = 255;
}
