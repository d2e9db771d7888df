//! Comparing two URLs, two requests or two records of any kind.

mod side;
mod values;

pub(crate) use self::{
    side::{DiffSide, compare_sides},
    values::{Difference, DifferenceKind},
};
