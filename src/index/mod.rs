//! The index is a read model across customers. It decides nothing. This is the customer's side of it:
//! which rows there are, how they travel, and what a filter means. The service holds the SQL.

pub mod feed;
pub mod filter;
pub mod own;
pub mod row;
pub mod shapes;
