//! One test binary, so that the program is linked once.

mod cases;
mod command;
mod conformance;
mod conversion;
mod interface;
mod links;
mod manual;
mod pipes;
mod public_names;
mod records;
mod strategies;
mod urls;
