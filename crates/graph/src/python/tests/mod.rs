mod oracle;
mod scan;
