# Adds up the values on the token.
use strict;
use warnings;
use JSON::PP;
use List::Util 'sum0';

$| = 1;
while (my $line = <STDIN>) {
    my $firing = decode_json($line);
    my $sum = sum0(@{ $firing->{inputs}[0]{tags}{values} });
    print encode_json({ id => $firing->{id}, result => $sum }), "\n";
}
