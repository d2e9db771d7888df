mod consoles;
pub mod invariants;
mod layers;
mod limits;
mod properties;
mod syntax_invariants;
mod text;
