//! The results that Encoders lists.

use crate::{
    convert::{Converter, Options, convert},
    display,
    ops::compare::{ModeComparison, ModeGroup},
    tui::widgets::List,
};

/// The number of input bytes to compare, which is more than a screen can display.
const SAMPLE_LEN: usize = 8 << 10;

#[derive(Default)]
pub struct EncoderChoices {
    pub rows: Vec<EncoderChoice>,
    pub list: List,
    /// When decoding, a summary of the encoders that could have produced the input.
    pub possible_encoders: Option<String>,
    pub is_sample: bool,
    /// The text and the options that `rows` were computed for.
    sample: Vec<u8>,
    options: Option<Options>,
}

/// A result, and the options that produce it.
pub struct EncoderChoice {
    pub names: String,
    pub output: Vec<u8>,
    pub options: Options,
    pub is_current: bool,
}

impl EncoderChoices {
    pub fn refresh(&mut self, input: &str, options: Options) {
        self.is_sample = input.len() > SAMPLE_LEN;
        let sample = if self.is_sample { take_sample(input.as_bytes(), options) } else { input.as_bytes() };
        if self.sample == sample && self.options == Some(options) {
            return;
        }
        self.sample = sample.to_vec();
        self.options = Some(options);
        let comparison = ModeComparison::new(sample, options);
        self.possible_encoders =
            (options.is_decoding() && !input.is_empty()).then(|| display::describe_encoders_briefly(&comparison));

        let is_first = self.rows.is_empty();
        let has_decodings = !comparison.charset_candidates.is_empty();
        self.rows.clear();
        for (charset, text) in comparison.charset_candidates {
            let names = format!("charset {charset}");
            let options = Options { charset, ..options };
            self.rows.push(EncoderChoice { names, output: text.into_bytes(), options, is_current: false });
        }
        self.rows.extend(comparison.groups.into_iter().map(|group| EncoderChoice::from_group(group, sample, options)));
        // Initially select the most likely charset if it differs from `options.charset`, or else the current result.
        if is_first && (!has_decodings || self.rows[0].options.charset == options.charset) {
            self.list.selected = self.rows.iter().position(|choice| choice.is_current).unwrap_or(0);
        }
    }

    pub fn selected(&self) -> Option<&EncoderChoice> {
        self.rows.get(self.list.selected)
    }
}

impl EncoderChoice {
    fn from_group(group: ModeGroup, sample: &[u8], options: Options) -> Self {
        let names = display::format_mode_names_briefly(&group.modes);
        if group.modes.iter().any(|mode| mode.has_same_id(options.mode)) {
            // `--keep`, `--escape` and `--lower` modify the current mode, so its row is converted again with `options`
            // to match the text that Copy produces.
            return Self { names, output: convert(sample, options).output, options, is_current: true };
        }
        Self { names, output: group.output, options: Options { mode: group.modes[0], ..options }, is_current: false }
    }
}

/// Returns a prefix of `input` that splits no character or escape in the direction of `options`.
fn take_sample(input: &[u8], options: Options) -> &[u8] {
    let mut converter = Converter::new(Options { direction: options.direction, ..Options::default() });
    &input[..converter.feed(&input[..SAMPLE_LEN], false, &mut Vec::new()).unwrap_or(0)]
}
