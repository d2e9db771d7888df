//! The model that every parser in `formats` implements.
//!
//! A layer lists and edits the child values in its text. Each child has an [`Escaping`], which decodes it and maps
//! edits of the decoded text back to the raw text.

mod boundary;
mod child;
mod edit;
mod escaping;
mod literals;
mod mapped_text;
mod step;
mod traits;

pub use self::edit::EditError;
pub(crate) use self::{
    boundary::{Ambiguity, Boundary, BoundaryPolicy, SpacePolicy},
    child::{Child, ChildKind, GroupLevel, KeySource, Keyword},
    edit::{Edit, compose_edits, splice, splice_into},
    escaping::{
        Escapes, Escaping, OffsetMap, Unescaped, get_style_sample, prefix_bytes, replace_byte, translate_bytes,
    },
    literals::{JSURL_LITERALS, KEY_LITERALS, escape_except, find_literals},
    mapped_text::{Concatenation, MappedText, RawChunk, clamp_to_part, find_overlapping},
    step::{KeyPattern, Step},
    traits::{
        ChildVisitor, KindFilter, Layer, LayerKind, LookupOptions, NewValue, UNSAFE_IN_TEXT, Validation, replace_value,
    },
};
