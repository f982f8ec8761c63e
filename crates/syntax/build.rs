//! Tells the build script of `knockon-graph` where this source is. Its scanners use these parsers,
//! so a change here must outdate its cache.

fn main() {
    let package = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo runs this");
    println!("cargo::metadata=source={package}/src");
    println!("cargo::rerun-if-changed=build.rs");
}
