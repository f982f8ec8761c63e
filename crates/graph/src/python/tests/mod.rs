mod oracle;
mod outline;
mod resolve;
mod scan;
mod shape;

use crate::imports::Imports;

fn scanned(source: &str) -> Imports {
    let mut imports = Imports::default();
    super::scan(source, &mut imports).unwrap();
    imports
}
