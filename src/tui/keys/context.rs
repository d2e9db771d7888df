//! The contexts in which a key can be pressed: a view, or a state of a view.

bitflags::bitflags! {
    /// One context, or a set of contexts.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Context: u16 {
        const CONVERT = 1;
        /// Structure's tree.
        const STRUCTURE = 1 << 1;
        /// A value is being edited in Structure.
        const FIELD = 1 << 2;
        const TABLE = 1 << 3;
        const ENCODERS = 1 << 4;
        const HELP = 1 << 5;
        const MENU = 1 << 6;
        /// Structure's list of several URLs.
        const LIST = 1 << 7;
        const FILTER = 1 << 8;
        const DIFF = 1 << 9;
        /// A URL is being typed into Structure or Diff.
        const NEW_URL = 1 << 10;
        /// The counts of one selector's values.
        const COUNTS = 1 << 11;
        /// The view of a masked copy.
        const SECRETS = 1 << 12;
    }
}

impl Context {
    pub const ALL: Self = Self::all();
    pub const STRUCTURE_OR_LIST: Self = Self::STRUCTURE.union(Self::LIST);
    /// The contexts that can check and rewrite URLs.
    pub const URL_EDITORS: Self = Self::STRUCTURE_OR_LIST.union(Self::CONVERT);
    /// The contexts that depend on the conversion options.
    pub const CONVERTERS: Self = Self::CONVERT.union(Self::TABLE).union(Self::ENCODERS);
    /// The contexts in which the input or a field can be edited.
    pub const EDITABLE: Self = Self::ALL.difference(Self::HELP.union(Self::COUNTS).union(Self::SECRETS));
    /// The contexts in which a letter key can be a shortcut.
    pub const NAVIGATION: Self =
        Self::STRUCTURE_OR_LIST.union(Self::DIFF).union(Self::HELP).union(Self::COUNTS).union(Self::SECRETS);
    /// The contexts in which a letter key inserts text.
    pub const TEXT_INPUT: Self = Self::NAVIGATION.complement();
    /// The contexts from which another view can be opened.
    pub const VIEWS: Self = Self::ALL.difference(Self::FIELD.union(Self::MENU));

    /// Returns the display names of the contexts, such as `Convert, Table`. "Structure" includes its list.
    pub fn format_names(self) -> String {
        let contexts = if self.contains(Self::STRUCTURE) { self - Self::LIST } else { self };
        let entries = NAMES.iter().filter(|(context, _)| contexts.contains(*context));
        entries.map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
    }
}

const NAMES: [(Context, &str); 13] = [
    (Context::CONVERT, "Convert"),
    (Context::STRUCTURE, "Structure"),
    (Context::LIST, "a list of URLs"),
    (Context::FILTER, "a filter"),
    (Context::FIELD, "a value"),
    (Context::NEW_URL, "a new URL"),
    (Context::COUNTS, "counts"),
    (Context::SECRETS, "a masked copy"),
    (Context::TABLE, "Table"),
    (Context::ENCODERS, "Encoders"),
    (Context::DIFF, "Diff"),
    (Context::HELP, "Help"),
    (Context::MENU, "the menu"),
];
