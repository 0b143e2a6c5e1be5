//! Compiles the contract with `protox`, so that the build needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

use prost::Message;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let descriptors = protox::compile(["sudoku/v1/sudoku.proto"], ["proto"])?;

    // Reflection serves these bytes. The details of errors refer to the two well-known types.
    let mut described = descriptors.clone();
    let well_known = ["google/protobuf/any.proto", "google/protobuf/duration.proto"];
    described.file.extend(protox::compile(well_known, ["proto"])?.file);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("descriptors.bin"), described.encode_to_vec())?;

    // prost derives these only for messages that hold no list of messages.
    let hashed = [
        "Board",
        "PackedBoards",
        "SolveRequest",
        "ValidateRequest",
        "ExplainRequest",
        "GeneratedPuzzle",
    ];
    let derive = |builder: tonic_prost_build::Builder, name| {
        builder.message_attribute(format!(".sudoku.v1.{name}"), "#[derive(Eq, Hash)]")
    };
    (hashed.into_iter().fold(tonic_prost_build::configure(), derive))
        .bytes(".sudoku.v1")
        .server_mod_attribute(".", "#[doc(hidden)]")
        .compile_fds(descriptors)?;
    Ok(())
}
