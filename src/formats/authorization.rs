//! The value of an `Authorization` header. Selectors skip its scheme and apply to the token.
//!
//! `Bearer eyJ….e30.` has the children of its JWT, and `Basic a2ltOnB3` has the child `base64`.

use super::{
    LAYERS_IN_WORDS,
    jwt::{self, Jwt},
};
use crate::{
    layer::{Child, ChildKind, ChildVisitor, Layer, LayerKind, LookupOptions},
    text::Limit,
};

pub(crate) struct Credentials;

impl Credentials {
    pub const HEADERS: &[&str] = &["authorization", "proxy-authorization"];

    /// The length of the scheme and of the spaces after it.
    pub fn measure_scheme(value: &[u8]) -> usize {
        let len = value.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
        value[len..].strip_prefix(b" ").map_or(0, |token| value.len() - token.trim_ascii_start().len())
    }
}

impl Layer for Credentials {
    fn accepts_step(&self, kind: ChildKind) -> bool {
        LAYERS_IN_WORDS.iter().any(|layer| layer.accepts_step(kind))
    }

    fn visit_children(&self, value: &[u8], lookup: LookupOptions, visit: &mut ChildVisitor) -> Result<bool, Limit> {
        let start = Self::measure_scheme(value);
        let mut visit = |child: &Child| {
            visit(&Child {
                key: start..start,
                value: start + child.value.start..start + child.value.end,
                ..child.clone()
            })
        };
        for layer in
            LAYERS_IN_WORDS.iter().filter(|layer| lookup.kinds.first().is_none_or(|kind| layer.accepts_step(kind)))
        {
            if layer.visit_children(&value[start..], lookup, &mut visit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn kind(&self) -> LayerKind {
        LayerKind::Token
    }

    fn is_signed(&self, value: &[u8]) -> bool {
        let token = &value[Self::measure_scheme(value)..];
        jwt::is_token(token) && Jwt.is_signed(token)
    }
}
