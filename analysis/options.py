"""Options that several analysis commands share. Importing them loads nothing heavy."""

import click

decimal_option = click.option(
    "--decimal",
    type=click.Choice([".", ","]),
    help="The decimal mark of a text file in which it is ambiguous.",
)
