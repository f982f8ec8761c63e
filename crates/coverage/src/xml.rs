//! Streams the elements of Cobertura, Clover or JaCoCo to `elements`. No DTD is read, and no
//! entity is expanded.

mod elements;

use std::io::{self, BufRead, Read};
use std::sync::Arc;

use quick_xml::errors::{Error, IllFormedError};
use quick_xml::events::Event;

use self::elements::{Walk, XmlFault};
use crate::checked_reader::CheckedReader;
use crate::error::{Fault, MAX_RECORD_BYTES};
use crate::sections::Sections;

pub fn read(input: &mut dyn BufRead, sections: &mut Sections) -> Result<(), Fault> {
    let mut reader = quick_xml::Reader::from_reader(CheckedReader::xml(input).take(0));
    reader.config_mut().expand_empty_elements = true;
    let mut walk = Walk::new(sections);
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        // The parser holds a whole tag or text in memory.
        reader.get_mut().set_limit(MAX_RECORD_BYTES as u64);
        let offset = reader.buffer_position();
        let event = reader.read_event_into(&mut buffer);
        let is_long = reader.get_ref().limit() == 0;
        let input = reader.get_mut().get_mut();
        let line = input.get_ref().line;
        let step = match event {
            _ if is_long => return Err(Fault::LongRecord { line }),
            Ok(Event::Start(tag)) => walk.open(&tag),
            Ok(Event::End(_)) => {
                walk.close();
                Ok(())
            }
            Ok(Event::Text(text)) => walk.text(&text),
            Ok(Event::CData(text)) => walk.text(&text.replace('&', "&amp;")),
            Ok(Event::GeneralRef(name)) => walk.text(&format!("&{};", &*name)),
            Ok(Event::Eof) if walk.is_complete() => return Ok(()),
            Ok(Event::Eof) => return Err(Fault::Truncated { line }),
            Ok(_) => Ok(()),
            Err(Error::Io(error)) => {
                let error = Arc::try_unwrap(error);
                return Err(error.unwrap_or_else(io::Error::other).into());
            }
            Err(Error::Syntax(_) | Error::IllFormed(IllFormedError::UnclosedReference))
                if input.fill_buf()?.is_empty() =>
            {
                return Err(Fault::Truncated { line });
            }
            Err(error) => Err(error.into()),
        };
        match step {
            Ok(()) => {}
            Err(XmlFault::Whole(fault)) => return Err(fault),
            Err(XmlFault::Here(reason)) => {
                return Err(input
                    .get_mut()
                    .explain(Fault::invalid(reason, format!("byte {offset}"))));
            }
        }
    }
}
