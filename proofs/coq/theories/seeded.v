(* Rainbow's keys that grow from a public seed, as rainbow_keys.c makes them. *)
(* The seed gives B: those blocks of the public map that a central map has.   *)
(*                                                                            *)
(*              free P == those blocks of a map P                             *)
(* mix_layer S Q1 Q2 k == equation k of Q1, plus row k of S times those of Q2 *)
(*   seeded_secret K B == the central map                                     *)
(*   seeded_public K B == the public map: B, and the blocks that a key stores *)
From Oilproof Require Import prelude schur quadratic derive rainbow.
From Oilproof Require uov.

Section Seeded.
Variables (F : fieldType) (v o1 o2 : nat).
Local Notation n := (v + o1 + o2)%N.
Local Notation m := (o1 + o2)%N.
Local Notation layer := (layers F v o1 o2).
Implicit Types (Q R : layer) (S : 'M[F]_(o1, o2)).

Definition free (P : forms F m n n) : central F v o1 o2 :=
  let one k := ulsubmx (P (lshift o2 k)) in let two k := P (rshift o1 k) in
  Central (uov.Central (fun k => ulsubmx (one k)) (fun k => ursubmx (one k)))
    (fun k => ulsubmx (ulsubmx (two k))) (fun k => ursubmx (ulsubmx (two k)))
    (fun k => usubmx (ursubmx (two k))) (fun k => drsubmx (ulsubmx (two k)))
    (fun k => dsubmx (ursubmx (two k))).

Definition add_scaled (s : F) Q R : layer :=
  let add r c (part : layer -> 'M_(r, c)) := s *: part Q + part R in
  Form3 (Form2 (add _ _ (fun Q => square (front Q))) (add _ _ (fun Q => cross (front Q)))
               (add _ _ (fun Q => corner (front Q))))
        (add _ _ (fun Q => block3 Q)) (add _ _ (fun Q => block6 Q)) (add _ _ (fun Q => block9 Q)).

Definition mix_layer S (Q1 : 'I_o1 -> layer) (Q2 : 'I_o2 -> layer) k :=
  foldr (fun l => add_scaled (S k l) (Q2 l)) (Q1 k) (enum 'I_o2).

Lemma part_mix r c (part : layer -> 'M_(r, c)) S (Q1 : _ -> _) (Q2 : _ -> _) k :
  (forall s Q R, part (add_scaled s Q R) = s *: part Q + part R) ->
  part (mix_layer S Q1 Q2 k) = \sum_l S k l *: part (Q2 l) + part (Q1 k).
Proof.
move=> additive; rewrite -big_enum /mix_layer /=.
elim: (enum _) => [|l rest IH]; first by rewrite big_nil add0r.
by rewrite big_cons -addrA -IH -additive.
Qed.

Lemma join_add_scaled s Q R :
  join_layers (add_scaled s Q R) = s *: join_layers Q + join_layers R.
Proof.
rewrite /join_layers /join /= /join /= !scale_block_mx !add_block_mx.
by rewrite scale_col_mx add_col_mx !scaler0 !addr0.
Qed.

Lemma mix_shear S (Q1 : 'I_o1 -> layer) (Q2 : 'I_o2 -> layer) k :
  mix (shear S) (fun k => join_layers (stack Q1 Q2 k)) k =
  join_layers (stack (mix_layer S Q1 Q2) Q2 k).
Proof.
have one p (i : 'I_p) (A : 'I_p -> 'M[F]_n) : \sum_l 1%:M i l *: A l = A i.
  rewrite (bigD1 i) //= mxE eqxx scale1r big1 ?addr0 // => l.
  by rewrite mxE eq_sym => /negPf->; rewrite scale0r.
rewrite /mix big_split_ord /= -[k]splitK; case: split => i /=.
  under eq_bigr do rewrite block_mxEul stack_left.
  under [in X in _ + X]eq_bigr do rewrite block_mxEur stack_right.
  by rewrite one stack_left (part_mix _ _ _ _ join_add_scaled) addrC.
rewrite big1 => [|l _]; last by rewrite block_mxEdl mxE scale0r.
under eq_bigr do rewrite block_mxEdr stack_right.
by rewrite one stack_right add0r.
Qed.

Variables (K : maps F v o1 o2) (B : central F v o1 o2).
Local Notation T2 := (T4 K - T1 K *m T3 K).
Local Notation inverse_T := (shear_layers (T1 K) T2 (T3 K)).

Definition first_layer (C : uov.central F v o1) k : layer := Form3 (uov.equation C k) 0 0 0.
Definition second_layer k last : layer :=
  Form3 (Form2 (F1 B k) (F2 B k) (F5 B k)) (F3 B k) (F6 B k) last.

(* Layer 1 of B after S^-1, and layer 2 after T^-1. *)
Definition mixed := mix_layer (S1 K) (first_layer (layer1 B)) (second_layer^~ 0).
Definition undone k := derive_layers (T1 K) T2 (T3 K) (second_layer k 0).

Definition seeded_secret : central F v o1 o2 :=
  Central (uov.expand_secret (T1 K) (uov.Central (fun k => square (front (mixed k)))
                                                 (fun k => cross (front (mixed k)))))
    (fun k => square (front (undone k))) (fun k => cross (front (undone k)))
    (fun k => block3 (undone k)) (fun k => corner (front (undone k)))
    (fun k => block6 (undone k)).

(* T^-1 only adds to block 9. So P must hold the negative of what comes out   *)
(* there from zero, for the central map to have zero.                         *)
Definition public2 k := second_layer k (- block9 (undone k)).

(* Layer 1 of the central map after T. *)
Definition redone k :=
  derive_layers (- T1 K) (- T4 K) (- T3 K) (first_layer (layer1 seeded_secret) k).

Definition public1 k : layer :=
  let Q := mix_layer (- S1 K) redone public2 k in
  Form3 (Form2 (uov.F1 (layer1 B) k) (uov.F2 (layer1 B) k) (corner (front Q)))
        (block3 Q) (block6 Q) (block9 Q).

Definition seeded_public : forms F m n n :=
  fun k => join_layers (stack public1 public2 k).

Lemma public1E k : public1 k = mix_layer (- S1 K) redone public2 k.
Proof.
have opposite r c (A : 'I_o2 -> 'M_(r, c)) :
    \sum_l (- S1 K) k l *: A l = - \sum_l S1 K k l *: A l.
  by rewrite -sumrN; apply: eq_bigr => l _; rewrite mxE scaleNr.
have squareE := @part_mix _ _ (fun Q => square (front Q)).
have crossE := @part_mix _ _ (fun Q => cross (front Q)).
rewrite /public1; set Q := mix_layer _ _ _ _.
have <- : square (front Q) = uov.F1 (layer1 B) k.
  by rewrite squareE //= squareE //= opposite addKr.
have <- : cross (front Q) = uov.F2 (layer1 B) k.
  by rewrite crossE //= !mulmxN (addrAC _ (_^T *m _)) !addrK crossE //= opposite addKr.
by case: Q => [[]].
Qed.

Lemma seeded_publicE k :
  seeded_public k = mix (secret_S K) (fun k => join_layers (stack redone public2 k)) k.
Proof. by rewrite mix_shear /seeded_public /stack; case: split => l; rewrite ?public1E. Qed.

Lemma secret_TK (w : 'cV_n) : inverse_T *m (secret_T K *m w) = w.
Proof.
have undo (z : 'cV_n) : secret_T K *m (inverse_T *m z) = z.
  rewrite -(vsubmxK z); move: (usubmx z) (dsubmx z) => x x2; rewrite -(vsubmxK x).
  by rewrite [X in _ *m X]final_map_shear; apply: final_map_correct.
exact: (can_inj (mulKmx (shear_layers_unit _ _ _))) (undo _).
Qed.

Theorem seeded_composes w :
  public_map seeded_public w =
  secret_S K *m public_map (central_map seeded_secret) (secret_T K *m w).
Proof.
transitivity (public_map (mix (secret_S K) (fun k => join_layers (stack redone public2 k))) w).
  by apply/colP => k; rewrite !contractE seeded_publicE.
rewrite mix_correct; congr (_ *m _); apply/colP => k.
rewrite !contractE /central_map /equation /stack; case: split => l.
  exact: derive_layers_correct.
rewrite -{1 2}[w]secret_TK -derive_layers_correct; congr (form (join_layers _) _ _).
by rewrite /derive_layers /= add0r addNr.
Qed.

Theorem seeded_keeps_blocks k : central_map (free seeded_public) k = central_map B k.
Proof.
rewrite /central_map /equation {1 2}/stack; case: split => l.
  by rewrite /uov.equation /= /seeded_public stack_left !block_mxKul block_mxKur.
rewrite /= /seeded_public stack_right !block_mxKul !block_mxKur block_mxKdr.
by rewrite col_mxKu col_mxKd.
Qed.

(* A key holds triangles. Then even the coefficients are the specification's. *)
Hypothesis B_triangular :
  [/\ forall k, triangular (uov.F1 (layer1 B) k), forall k, triangular (F1 B k)
    & forall k, triangular (F5 B k)].

Lemma mixed_triangular k : triangular_layers (mixed k).
Proof.
have [t t1 t5] := B_triangular; rewrite /mixed /mix_layer.
elim: (enum _) => [|l rest [r1 r5 r9]]; first by split => //=; apply: triangular0.
by split; apply: triangularD => //; apply: triangularZ => //=; apply: triangular0.
Qed.

Theorem seeded_public_coefficients k :
  seeded_public k = compose (mix (secret_S K) (central_map seeded_secret)) (secret_T K) k.
Proof.
have [_ t1 t5] := B_triangular.
apply: form_inj => [||w]; last 2 first.
- exact: upper_triangular.
- by rewrite -!contractE -!/(public_map _ w) seeded_composes compose_correct mix_correct.
rewrite seeded_publicE; apply: mix_triangular => {}k; apply: join_layers_triangular.
rewrite /stack; case: split => l.
  have [r1 _ _] := mixed_triangular l.
  by apply: derive_layers_triangular; split => //; apply: triangular0.
split => //=; rewrite -scaleN1r add0r; apply: triangularZ; exact: upper_triangular.
Qed.

Theorem seeded_secret_coefficients k :
  central_map seeded_secret k =
  central_map (free (compose (mix (shear (S1 K)) (central_map B)) inverse_T)) k.
Proof.
have [_ t1 t5] := B_triangular.
set C := compose _ _.
have CE j : C j = join_layers (derive_layers (T1 K) T2 (T3 K)
    (stack mixed (second_layer^~ 0) j)).
  rewrite derive_layers_coefficients -?mix_shear // /stack; case: split => l.
    exact: mixed_triangular.
  by split => //=; apply: triangular0.
rewrite /central_map /equation /stack; case: split => l.
  by rewrite /uov.equation /= CE stack_left !block_mxKul block_mxKur.
by rewrite /= CE stack_right !block_mxKul !block_mxKur block_mxKdr col_mxKu col_mxKd.
Qed.

End Seeded.
