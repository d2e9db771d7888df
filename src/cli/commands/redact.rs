//! `redact`.

use std::{
    ffi::OsString,
    io::{self, IsTerminal},
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use crate::{
    cli::{
        driver::{ErrorOutput, InputArgs, JobState},
        io::{
            messages::print_message,
            output::{Output, WarningKind},
        },
        status::CliResult,
    },
    display::format_quantity,
    layer::{Ambiguity, Edit, KeyPattern, splice_into},
    ops::redact::{FieldCache, RedactionPolicy, Redactor},
    record::Record,
};

#[derive(clap::Args)]
pub struct Args {
    /// Mask every parameter, JSON string and whole JSON number, not only secrets
    #[arg(long)]
    all: bool,
    /// Do not mask the values of this key. Case is ignored and * is a wildcard; may be given several times
    #[arg(long, value_name = "KEY")]
    keep: Vec<String>,
    /// Do not mask UUIDs and hex hashes, unless their key is secret
    #[arg(long)]
    keep_ids: bool,
    #[command(flatten)]
    source: InputArgs,
    /// URLs, commands or any text; with none, standard input is read
    #[arg(value_name = "TEXT")]
    arguments: Vec<OsString>,
}

impl JobState for Redactor {
    const RESET_DISTANCE: usize = Redactor::RESET_DISTANCE;

    fn affects_next(record: &Record) -> bool {
        // A rejected record never reaches the redactor, so it does not count towards a reset.
        !Redactor::is_standalone(record) || record.error.is_some() || record.text.contains(&0)
    }

    fn flush(&mut self, output: &mut Output) {
        Redactor::flush(self, &mut |text, edits| write_masked_text(text, &edits, output));
    }
}

static MASK_COUNT: AtomicUsize = AtomicUsize::new(0);
static IS_COUNTING: LazyLock<bool> = LazyLock::new(|| io::stderr().is_terminal());

fn write_masked_text(text: &[u8], edits: &[Edit], output: &mut Output) {
    splice_into(text, edits, output.buffer());
    if !edits.is_empty() && *IS_COUNTING {
        MASK_COUNT.fetch_add(edits.len(), Ordering::Relaxed);
    }
}

thread_local! {
    /// The cache is valid for one `Policy`, and a process has only one.
    static FIELD_CACHE: FieldCache = FieldCache::default();
}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let policy = RedactionPolicy {
        masks_all: args.all,
        keeps_ids: args.keep_ids,
        kept_keys: args.keep.iter().map(|key| KeyPattern::parse(key)).collect(),
    };
    let driver = args.source.to_record_driver(&args.arguments, ErrorOutput::Mask);
    let status = driver.par_for_each_with_state(output, |located, redactor: &mut Redactor, output| {
        let line_ending = if output.is_terminal { b"\n" } else { located.line_ending };
        let emit = &mut |text: &[u8], edits: Vec<Edit>| write_masked_text(text, &edits, output);
        let is_ambiguous =
            FIELD_CACHE.with(|cache| redactor.feed_record(&located.record, line_ending, &policy, cache, emit));
        if is_ambiguous {
            let message = format!("{}; secrets were masked for both readings", Ambiguity::Space);
            located.warn_once(WarningKind::AmbiguousSpace, message, output)?;
        }
        Ok(())
    })?;
    if *IS_COUNTING {
        print_message(format!("masked {}", format_quantity(MASK_COUNT.load(Ordering::Relaxed), "value")));
    }
    Ok(status)
}
