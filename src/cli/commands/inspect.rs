//! `inspect`.

use std::{borrow::Cow, time::SystemTime};

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::{links::UrlArgs, print_tree};
use crate::{
    Charset,
    cli::{
        driver::{AtomicFlag, ErrorOutput, JobState},
        io::output::Output,
        status::{CliError, CliResult, ExitStatus},
    },
    display::escape_invalid_utf8,
    ops::annotations::{self, Annotation},
    walk::{SearchTarget, Tree, TreeBuilder, Walk, search},
};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object per line
    #[arg(long)]
    json: bool,
    /// The charset of the escaped bytes, such as latin1 or shift_jis
    #[arg(long, value_name = "LABEL", default_value = "utf-8")]
    charset: Charset,
    #[command(flatten)]
    input: UrlArgs,
}

impl JobState for TreeBuilder {}

pub fn run(args: &Args, output: &mut Output) -> CliResult {
    let now = Timestamp::try_from(SystemTime::now()).unwrap_or_default();
    let terminal_width =
        output.is_terminal.then(|| crossterm::terminal::size().map_or(80, |(width, _)| usize::from(width).max(20)));
    let has_url = AtomicFlag::default();
    let has_text = AtomicFlag::default();
    let driver = args.input.source.to_record_driver(&args.input.urls, ErrorOutput::Nothing);
    let status = driver.par_for_each_with_state(output, |located, builder: &mut TreeBuilder, output| {
        if !located.record.is_blank() {
            has_text.set();
        }
        builder.is_brief = !args.json;
        let walk = Walk::with_charset(args.charset);
        search::for_each_tree(&walk, &located.to_searched_record(SearchTarget::Trees), |url_match| {
            let url = url_match.text();
            let tree = builder.build(&url_match.as_root())?;
            let annotations = annotations::annotate_tree(url, tree, now);
            has_url.set();
            if args.json {
                output.write_json(&UrlJson {
                    url: escape_invalid_utf8(url),
                    children: ChildrenJson { tree, annotations: &annotations, parent: None },
                });
            } else {
                output.start_section();
                print_tree::print_tree(tree, &annotations, terminal_width, output)?;
            }
            Ok(())
        })
    })?;
    if status == ExitStatus::Success && has_text.is_set() && !has_url.is_set() {
        return Err(CliError::input("there is no URL in the input; --whole treats each line as one"));
    }
    Ok(status)
}

#[derive(Serialize)]
struct UrlJson<'a> {
    url: Cow<'a, str>,
    children: ChildrenJson<'a>,
}

#[derive(Serialize)]
struct NodeJson<'a> {
    name: String,
    selector: String,
    value: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    start: usize,
    end: usize,
    children: ChildrenJson<'a>,
}

#[derive(Clone, Copy)]
struct ChildrenJson<'a> {
    tree: &'a Tree,
    annotations: &'a [Option<Annotation>],
    parent: Option<usize>,
}

impl Serialize for ChildrenJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.tree.iter_children(self.parent).map(|index| {
            let node = &self.tree.nodes[index];
            let mut selector = String::new();
            self.tree.write_selector(index, &mut selector);
            NodeJson {
                name: escape_invalid_utf8(&node.label()).into_owned(),
                selector,
                value: (!node.is_flag).then(|| escape_invalid_utf8(&node.value)),
                note: self.annotations[index].as_ref().map(Annotation::to_string),
                start: node.range.start,
                end: node.range.end,
                children: Self { parent: Some(index), ..*self },
            }
        }))
    }
}
