mod oracle;
mod resolve;
mod scan;

use crate::imports::Imports;

fn scanned(source: &str) -> Imports {
    let mut imports = Imports::default();
    super::scan(source, &mut imports).unwrap();
    imports
}
