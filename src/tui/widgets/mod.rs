//! The widgets that views draw with. No widget depends on a view.

mod canvas;
pub mod layout;
mod list;
pub mod pane;
mod picker;
pub mod prose;

pub use self::{
    canvas::{Canvas, FrameTitles, SELECTED, Theme, create_span, get_style, measure_line},
    list::List,
    pane::Pane,
    picker::Picker,
};
