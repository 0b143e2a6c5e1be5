//! Who is calling, whether they may, and the record of it. No secret here is ever formatted.

mod clients;
mod files;
mod gate;
mod kind;
mod label;
mod origins;
mod quota;
mod record;
mod roster;
mod tls;
mod trace;
mod visit;

pub(super) use self::{
    files::FileError,
    gate::{Gate, Pass, Terms},
    kind::Kind,
    label::Label,
    origins::Origins,
    quota::{Activity, Busy},
    record::Record,
    tls::Tls,
    trace::Tracer,
    visit::Visit,
};
