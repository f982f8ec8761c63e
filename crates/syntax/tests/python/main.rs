mod outline;
mod shape;
