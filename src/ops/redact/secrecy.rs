//! Classifying a parsed value by its own key, its parent key, and the name that is paired with it.

use super::{RedactionPolicy, labels, pairing, siblings::DeferredChild};
use crate::{
    formats::{
        request::flags::{self, FlagRole},
        rison,
    },
    layer::ChildKind,
    uri::{Part, Parts, SchemeFamily, heuristics::has_file_extension, keys},
    walk::Value,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Secrecy {
    Secret,
    /// The value's key was passed to `--keep`.
    Kept,
    /// The key is not secret, so secrecy depends on the value's content.
    Unknown,
}

impl From<bool> for Secrecy {
    fn from(is_secret: bool) -> Self {
        if is_secret { Self::Secret } else { Self::Unknown }
    }
}

/// The settings that the children of a value inherit.
#[derive(Clone, Copy)]
pub(super) struct SecrecyContext<'a> {
    pub policy: &'a RedactionPolicy,
    /// Like `Policy::masks_all`, but false inside a kept value.
    pub masks_all: bool,
    /// Whether the children are in an array or an object under a secret key.
    pub has_secret_parent: bool,
}

impl SecrecyContext<'_> {
    pub fn classify_value(self, value: &Value, key: &[u8]) -> Secrecy {
        if !key.is_empty() && self.policy.is_kept_key(key) {
            return Secrecy::Kept;
        }
        Secrecy::from(match value.child.kind {
            ChildKind::Part(Part::Password) | ChildKind::Cookie => true,
            ChildKind::Part(Part::User) => value.parent.is_some_and(|url| is_web_url_without_password(url.text())),
            ChildKind::Parameter(_) => self.masks_all || labels::is_code(key) || keys::is_secret_key(key),
            // A key with a slash is a path or a package, as in OpenAPI's `/auth/token`.
            ChildKind::Member | ChildKind::Item(_) if value.layer.is_some() => {
                !key.contains(&b'/') && keys::is_secret_key(key)
            }
            ChildKind::Member | ChildKind::Item(_) => {
                self.masks_all
                    || self.has_secret_parent && !labels::is_description(key)
                    || keys::is_secret_key(key) && !is_version_range(value.text())
            }
            ChildKind::Flag => flags::find_role(key)
                .map_or(keys::is_secret_key(key), |role| matches!(role, FlagRole::Secret | FlagRole::Login)),
            // The cells of a header are the keys themselves.
            ChildKind::Cell(_) => keys::is_secret_key(key) && key != value.text().trim_ascii(),
            _ => keys::is_secret_key(key),
        })
    }

    /// Classifies `value`, the child of `entry`, by the result of pairing, or else by its own key.
    pub fn classify_deferred_child(self, value: &Value, entry: &DeferredChild) -> Secrecy {
        if entry.is_name && !self.masks_all {
            Secrecy::Unknown
        } else if !entry.name.is_empty() && self.policy.is_kept_key(&entry.name) {
            Secrecy::Kept
        } else if pairing::is_secret_name(&entry.name) {
            Secrecy::Secret
        } else {
            self.classify_value(value, &value.key())
        }
    }

    /// `previous_segment` is the key of a path segment in `/reset-password/a1b2c3d4`, but not in `/token/refresh`.
    pub fn classify_segment(self, segment: &Value, previous_segment: &[u8]) -> Secrecy {
        let is_token = segment.child.value.len() >= 8
            && segment.is_unreserved()
            && segment.text().iter().any(u8::is_ascii_digit)
            && !has_file_extension(segment.text());
        Secrecy::from(is_token && previous_segment.len() < 32 && self.policy.is_secret_key(previous_segment))
    }
}

pub(super) fn is_in_rison(value: &Value) -> bool {
    value.parent.is_some_and(|parent| rison::has_brackets(parent.text()))
}

fn is_web_url_without_password(url: &[u8]) -> bool {
    let parts = Parts::of(url);
    parts.family == SchemeFamily::Web && parts.get(Part::Password).is_none_or(|password| password.is_empty())
}

/// Whether `value` is a version range, such as the `^4.0.0` of a package named `js-tokens`.
fn is_version_range(value: &[u8]) -> bool {
    let [b'^' | b'~', version @ ..] = value else { return false };
    version.contains(&b'.') && version.iter().all(|byte| byte.is_ascii_digit() || b". |^".contains(byte))
}
