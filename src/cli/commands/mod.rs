//! The commands, with one file for each.

pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod compare;
pub(crate) mod completions;
pub(crate) mod convert;
pub(crate) mod diff;
pub(crate) mod edit;
pub(crate) mod get;
pub(crate) mod init;
pub(crate) mod inspect;
pub(crate) mod interface;
pub(crate) mod links;
pub(crate) mod manual;
pub(crate) mod print_tree;
pub(crate) mod redact;
pub(crate) mod resolve;
pub(crate) mod shell;
pub(crate) mod table;
