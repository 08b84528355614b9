"""Refusing the features of XML with which a small file can fill a large memory."""

from xml.parsers.expat import XMLParserType

from labile_core.errors import LabileError

LONGEST_NAMESPACE = 200  # It is copied into every name.


def restrict(parser: XMLParserType) -> None:
    """Make a parser refuse entities, default attributes and long namespaces."""

    def refuse_entity(*_: object) -> None:
        raise LabileError("The file defines XML entities, which are not allowed.")

    def check_attribute(element: str, name: str, kind: str, default: str | None, _: int) -> None:
        if default is not None:
            raise LabileError("The file defines default XML attributes, which are not allowed.")

    def check_namespace(prefix: str | None, name: str | None) -> None:
        if len(name or "") > LONGEST_NAMESPACE:
            raise LabileError(
                f"The file has an XML namespace of more than {LONGEST_NAMESPACE} characters."
            )

    parser.EntityDeclHandler = refuse_entity
    parser.AttlistDeclHandler = check_attribute
    parser.StartNamespaceDeclHandler = check_namespace
