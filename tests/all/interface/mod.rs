mod external_editor;
mod external_programs;
mod manual;
pub mod pty;
pub mod screens;
mod shells;
mod terminal;
